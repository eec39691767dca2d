"""The language of some answers, as far as their script tells."""

import re
from collections.abc import Sequence

_SCRIPTS = {"ja": re.compile("[\u3041-\u30fa]"), "zh": re.compile("[\u4e00-\u9fff]")}


def language_of(texts: Sequence[str]) -> str:
    for language, script in _SCRIPTS.items():
        if 5 * sum(bool(script.search(text)) for text in texts) > len(texts):
            return language
    return "en"
