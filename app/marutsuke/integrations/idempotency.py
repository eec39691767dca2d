"""A POST that is sent again with the same Idempotency-Key gets the first reply, and does nothing.

The reply is stored in the transaction that did the work, so neither can exist without the other.
"""

import base64
import hashlib
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from fastapi import FastAPI, Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel, ConfigDict
from python_multipart.multipart import parse_options_header
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marutsuke.accounts import credentials
from marutsuke.db import now
from marutsuke.errors import ConflictError, InputError
from marutsuke.integrations.models import KeptReply
from marutsuke.web import problems
from marutsuke.web.dependencies import session_in_turn

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(hours=24)


class _Reply(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    call: str
    """A hash of the request that it answers."""
    status: int = 500
    headers: dict[str, str] = {}
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return self.status < 400

    def response(self, **more_headers: str) -> Response:
        return Response(self.body, self.status, self.headers | more_headers)


@dataclass(frozen=True)
class _Key:
    token: str
    text: str

    def find(self, session: Session) -> _Reply | None:
        sealed = session.scalar(select(KeptReply.sealed).filter_by(key=self._digest))
        return _Reply.model_validate_json(self._cipher.decrypt(sealed)) if sealed else None

    def commit(self, session: Session, reply: _Reply) -> bool:
        """False, with nothing kept, if the call failed or its twin has committed meanwhile."""
        if reply.ok:
            sealed = self._cipher.encrypt(reply.model_dump_json().encode())
            session.add(KeptReply(key=self._digest, sealed=sealed))
            try:
                session.commit()
                return True
            except IntegrityError:
                pass
        session.rollback()
        return False

    @property
    def _digest(self) -> str:
        return credentials.digest(f"key {self.token} {self.text}")

    @property
    def _cipher(self) -> Fernet:
        """Replies hold new tokens and students' marks, which a copy of the database must not."""
        secret = hashlib.sha256(f"cipher {self.token}".encode()).digest()
        return Fernet(base64.urlsafe_b64encode(secret))


@dataclass(frozen=True)
class Idempotency:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or HEADER not in Headers(scope=scope):
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        _, token = get_authorization_scheme_param(request.headers.get("Authorization"))
        response = await self._once(request, _Key(token, request.headers[HEADER]))
        return await response(scope, receive, send)

    async def _once(self, request: Request, key: _Key) -> ASGIApp:
        try:
            body = await request.body()
        except HTTPException as too_large:
            return problems.http_error(request, too_large)
        call = await run_in_threadpool(_fingerprint, request, body)
        async with session_in_turn(request) as session:
            if not await run_in_threadpool(credentials.holder, session, "token", key.token):
                return problems.response_to(request, credentials.not_signed_in())
            first = await run_in_threadpool(key.find, session)
            if first is None:
                request.state.session = session
                reply = await self._call(request.scope, body, _Reply(call=call))
                if await run_in_threadpool(key.commit, session, reply):
                    return reply.response()
                if (first := await run_in_threadpool(key.find, session)) is None:
                    clash = ConflictError("Another change was saved at the same moment. Try again.")
                    return problems.response_to(request, clash) if reply.ok else reply.response()
        if first.call != call:
            error = InputError("This Idempotency-Key was already used for a different request.")
            return problems.response_to(request, error)
        return first.response(**{"Idempotent-Replayed": "true"})

    async def _call(self, scope: Scope, body: bytes, reply: _Reply) -> _Reply:
        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                reply.status, reply.headers = message["status"], dict(Headers(scope=message))
            reply.body += message.get("body", b"")

        await self.app(scope, receive, send)
        return reply


def forget_old(session: Session) -> None:
    old = KeptReply.created_at < now() - KEPT_FOR
    if session.scalar(select(KeptReply.id).where(old).limit(1)):
        session.execute(delete(KeptReply).where(old))


def document_header(app: FastAPI) -> None:
    describe = app.openapi
    parameter = {"name": HEADER, "in": "header", "schema": {"type": "string"}}

    def described() -> dict[str, Any]:
        schema = describe()
        for post in (path["post"] for path in schema["paths"].values() if "post" in path):
            if parameter not in post.setdefault("parameters", []):
                post["parameters"].append(parameter)
        return schema

    app.openapi = described  # type: ignore[method-assign]


def _fingerprint(request: Request, body: bytes) -> str:
    # A client picks a new multipart boundary each time that it sends the same file.
    _, options = parse_options_header(request.headers.get("content-type", ""))
    content = body.replace(options.get(b"boundary", b""), b"") if options else body
    digest = hashlib.sha256(repr((request.url.path, request.url.query)).encode())
    digest.update(content)
    return digest.hexdigest()
