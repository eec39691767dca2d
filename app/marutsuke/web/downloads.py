"""Replies that a browser saves as a file."""

from typing import Any
from urllib.parse import quote

from fastapi import Response

_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
}


def download(content: bytes, title: str, extension: str) -> Response:
    filename = quote(f"{title}.{extension}", safe="")
    return Response(
        content,
        media_type=_MEDIA_TYPES[extension],
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{filename}"},
    )


def documented_as(*extensions: str) -> dict[int | str, dict[str, Any]]:
    """For a route's `responses`."""
    return {200: {"content": {_MEDIA_TYPES[extension]: {} for extension in extensions}}}
