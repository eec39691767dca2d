"""Headers that keep students' text inert and out of caches."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marutsuke.web.dependencies import is_https

_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_INLINE = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                path = scope["path"]
                headers = MutableHeaders(scope=message)
                # The API's manual starts itself with an inline script, and shows no user's text.
                inline = _INLINE if path == "/docs" else ""
                headers.setdefault("Content-Security-Policy", _POLICY + inline)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
                if is_https(Request(scope)):
                    headers["Strict-Transport-Security"] = "max-age=31536000"
                headers["Cache-Control"] = "no-cache" if path.startswith("/static") else "no-store"
            await send(message)

        await self.app(scope, receive, send_with_headers)
