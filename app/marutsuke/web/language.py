"""Which language a request wants, and the words in it."""

import io
from collections.abc import Callable
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from typing import Annotated

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from fastapi import Depends, Request

LANGUAGES = {"ja": "日本語", "en": "English"}
Translate = Callable[[str], str]


@cache
def translations(language: str) -> NullTranslations:
    """Compiled when first needed, so that there is no build step."""
    if language == "en":
        return NullTranslations()  # The messages are written in English.
    compiled = io.BytesIO()
    with (files("marutsuke_frontend") / "locales" / f"{language}.po").open("rb") as catalogue:
        write_mo(compiled, read_po(catalogue, locale=language))
    compiled.seek(0)
    return GNUTranslations(compiled)


def language_of(request: Request) -> str:
    """The user's own choice, or else the first of the browser's languages that is on offer."""
    accepted = request.headers.get("accept-language", "").split(",")
    wishes = [request.cookies.get("language", ""), *(tag.strip()[:2].lower() for tag in accepted)]
    return next((wish for wish in wishes if wish in LANGUAGES), "en")


def gettext_of(request: Request) -> Translate:
    return translations(language_of(request)).gettext


async def _gettext(request: Request) -> Translate:
    return gettext_of(request)


Gettext = Annotated[Translate, Depends(_gettext)]
