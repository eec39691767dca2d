"""Every message has a Japanese translation. A failure lists those to add to locales/ja.po."""

import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import marutsuke
import marutsuke_frontend
import marutsuke_workers

SOURCES = [Path(p.__file__).parent for p in (marutsuke, marutsuke_workers, marutsuke_frontend)]
METHODS = [("cli/**", "ignore"), ("**.py", "python"), ("**.html", "jinja2")]


def messages():
    code = "".join(path.read_text(encoding="utf-8") for path in SOURCES[0].rglob("*.py"))
    keywords = dict.fromkeys(["_", *re.findall(r"^class (\w+Error)\(", code, re.MULTILINE)])
    options = {"**.html": {"silent": "false"}}
    found = (extract_from_dir(source, METHODS, options, keywords) for source in SOURCES)
    return list(dict.fromkeys(message for each in found for _, _, message, _, _ in each))


@pytest.fixture(scope="module")
def japanese():
    with (SOURCES[2] / "locales" / "ja.po").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def test_the_catalogue_has_exactly_the_messages_in_use(japanese):
    assert set(messages()) == {message for message, text in japanese.items() if text}


def test_translations_keep_their_placeholders(japanese):
    placeholders = re.compile(r"\{\w+\}|%\(\w+\)s")
    for message, text in japanese.items():
        assert set(placeholders.findall(message)) == set(placeholders.findall(text)), message
