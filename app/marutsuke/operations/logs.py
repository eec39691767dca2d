"""Logs as JSON lines that never hold what a student wrote, nor who they are."""

import logging
import traceback
from typing import Any

from pythonjsonlogger.json import JsonFormatter


class _Formatter(JsonFormatter):
    def formatException(self, ei: Any) -> list[str]:  # type: ignore[override]  # noqa: N802
        """Where it happened, and what kind it is. Its message may quote an answer."""
        _, error, _ = ei
        lines: list[str] = []
        while error is not None:
            frames = traceback.extract_tb(error.__traceback__)
            here = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
            lines = [*here, f"{type(error).__module__}.{type(error).__name__}", *lines]
            error = error.__cause__
        return lines


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger", "processName": "process"}
    fields = [*names, "message"]
    handler.setFormatter(_Formatter(fields, rename_fields=names, timestamp=True))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Only our own: other libraries' chatter quotes addresses and queries.
    for ours in ("marutsuke", "marutsuke_workers"):
        logging.getLogger(ours).setLevel(level.upper())
