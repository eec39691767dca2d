"""Errors as RFC 9457 problem documents for the API, and as pages for a browser."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import Receive, Scope, Send

from marutsuke.db import not_found
from marutsuke.errors import OutageError, TooLargeError, UserError
from marutsuke.web.language import gettext_of
from marutsuke.web.templates import render

MEDIA_TYPE = "application/problem+json"
_MOST_FIELDS = 10


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str | None = None
    """Tells apart the errors that a program may want to handle."""


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "What is wrong with the request.",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
}


class BodyLimit(RequestBodyLimitMiddleware):
    """Starlette's limit, which by itself would refuse a declared length in plain text."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = Headers(scope=scope).get("content-length", "") if "headers" in scope else ""
        if not (declared.isdecimal() and int(declared) > self.max_body_size):
            return await super().__call__(scope, receive, send)
        error = TooLargeError(
            "The request is larger than {limit} MB.", limit=self.max_body_size >> 20
        )
        return await response_to(Request(scope), error)(scope, receive, send)


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(UserError)(response_to)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(HTTPException)(http_error)
    app.exception_handler(Exception)(_crash)


def response_to(request: Request, error: UserError) -> Response:
    code = type(error).__name__.removesuffix("Error")
    detail = error.translated(gettext_of(request))
    return _respond(request, error.status, detail, code, error.headers)


def _invalid_request(request: Request, invalid: RequestValidationError) -> Response:
    details = [f"{_field(e['loc'])}: {e['msg']}" for e in invalid.errors()[:_MOST_FIELDS]]
    return _respond(request, HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(details), "Input")


def _field(location: tuple[int | str, ...]) -> str:
    """("body", "items", 0, "key") reads as items[0].key."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return path.removeprefix(".body").lstrip(".") or "body"


def http_error(request: Request, error: HTTPException) -> Response:
    if error.status_code == HTTPStatus.NOT_FOUND:
        return response_to(request, not_found())
    return _respond(request, error.status_code, error.detail, headers=error.headers)


def _crash(request: Request, error: Exception) -> Response:
    if isinstance(error, OperationalError):
        outage = OutageError("The database cannot be reached. Try again in a moment.")
        return response_to(request, outage)
    _ = gettext_of(request)
    detail = _("Something went wrong on the server. Its log has the details.")
    return _respond(request, HTTPStatus.INTERNAL_SERVER_ERROR, detail)


def _respond(
    request: Request,
    status: int,
    detail: str,
    code: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    if request.url.path.startswith("/api/"):
        problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, code=code)
        return JSONResponse(problem.model_dump(), status, headers, MEDIA_TYPE)
    if status == HTTPStatus.UNAUTHORIZED and "Authorization" not in request.headers:
        return RedirectResponse(f"/sign-in?{urlencode({'next': request.url.path})}", 303)
    return render(request, "error.html", status, detail=detail)
