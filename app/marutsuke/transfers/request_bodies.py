"""One address takes a batch as JSON or as a file, which FastAPI cannot declare by itself."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from marutsuke.errors import InputError
from marutsuke.exams.schemas import BatchIn
from marutsuke.transfers.schemas import ExamOptions, UploadOptions
from marutsuke.transfers.uploads import Options, Upload


async def read_upload(request: Request, shape: type[Options]) -> Upload[Options]:
    async with request.form(max_files=1) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise InputError("Send the spreadsheet in a multipart field named “file”.")
        fields = {name: value for name, value in form.items() if name != "file" and value != ""}
        try:
            options = shape.model_validate(fields)
        except ValidationError as invalid:
            raise RequestValidationError(invalid.errors()) from None
        return Upload(file.filename or "", await file.read(), options)


async def _upload(request: Request) -> Upload[UploadOptions]:
    return await read_upload(request, UploadOptions)


async def _exam_upload(request: Request) -> Upload[ExamOptions]:
    return await read_upload(request, ExamOptions)


async def _answers_or_upload(request: Request) -> BatchIn | Upload[UploadOptions]:
    if request.headers.get("content-type", "").startswith("multipart/"):
        return await _upload(request)
    try:
        return await run_in_threadpool(BatchIn.model_validate_json, await request.body())
    except ValidationError as invalid:
        raise RequestValidationError(invalid.errors()) from None


def _inlined(model: type[BaseModel]) -> dict[str, Any]:
    """The model's schema without references, which would point outside the OpenAPI document."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def expand(node: Any) -> Any:
        if isinstance(node, dict):
            target = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
            return {key: expand(value) for key, value in target.items()}
        return [expand(each) for each in node] if isinstance(node, list) else node

    return dict(expand(schema))


def documented(options: type[BaseModel], *, json: bool = False) -> dict[str, Any]:
    """The OpenAPI request body of a route that takes a file, and perhaps JSON too."""
    form = _inlined(options)
    form["required"] = ["file"]
    form["properties"]["file"] = {"type": "string", "format": "binary"}
    content = {"application/json": {"schema": _inlined(BatchIn)}} if json else {}
    content["multipart/form-data"] = {"schema": form}
    return {"requestBody": {"required": True, "content": content}}


QUESTION_FILE = documented(UploadOptions)
EXAM_FILE = documented(ExamOptions)
ANSWERS_OR_FILE = documented(UploadOptions, json=True)

Uploaded = Annotated[Upload[UploadOptions], Depends(_upload)]
ExamUpload = Annotated[Upload[ExamOptions], Depends(_exam_upload)]
AnswersOrUpload = Annotated[BatchIn | Upload[UploadOptions], Depends(_answers_or_upload)]
