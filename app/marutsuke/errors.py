"""Errors meant for users. Each keeps its message as a template, so that pages can translate it."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import ClassVar


class UserError(Exception):
    """Something that a user can put right, with a message that names the cause."""

    status: ClassVar[int] = 400
    headers: Mapping[str, str] | None = None

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values))
        self.template = template
        self.values = values

    def translated(self, gettext: Callable[[str], str]) -> str:
        values = {
            name: value.translated(gettext) if isinstance(value, UserError) else value
            for name, value in self.values.items()
        }
        return gettext(self.template).format(**values)


class SignInError(UserError):
    status = 401
    headers = MappingProxyType({"WWW-Authenticate": "Bearer"})


class ForbiddenError(UserError):
    status = 403


class NotFoundError(UserError):
    status = 404


class ConflictError(UserError):
    status = 409


class TooLargeError(UserError):
    status = 413


class InputError(UserError):
    status = 422


class TooManyAttemptsError(UserError):
    status = 429


class ModelError(UserError):
    """A model could not be downloaded, loaded or trained. Trying again unchanged will not help."""

    status = 503


class OutageError(UserError):
    status = 503
    headers = MappingProxyType({"Retry-After": "2"})
