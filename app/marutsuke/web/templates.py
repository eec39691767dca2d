"""Rendering pages. They only read: every change goes through the API."""

from datetime import datetime
from functools import cache

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from marutsuke.accounts import auth, credentials
from marutsuke.quality.certificate import rounded_up
from marutsuke.web.language import LANGUAGES, language_of, translations


def render(request: Request, template: str, status: int = 200, **context: object) -> HTMLResponse:
    cookie = request.cookies.get(auth.COOKIE) or credentials.new_secret()
    page = _environment(language_of(request)).get_template(template)
    html = page.render(
        context,
        csrf_token=auth.csrf_token(cookie),
        me=getattr(request.state, "me", None),
        path=request.url.path,
    )
    response = HTMLResponse(html, status)
    if cookie != request.cookies.get(auth.COOKIE):
        auth.set_cookie(request, response, cookie)
    return response


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("marutsuke_frontend"),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    environment.globals |= {"language": language, "languages": LANGUAGES}
    environment.filters |= {
        "points": _points,
        "at_most": rounded_up,
        "number": "{:,}".format,
        "iso": datetime.isoformat,
    }
    return environment


def _points(value: float, digits: int = 2) -> str:
    return f"{round(value, digits):g}"
