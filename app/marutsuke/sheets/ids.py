"""Students' ids, which are text, and what spreadsheets do to them."""

import re
import unicodedata

_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def loosely(external_id: str) -> str:
    """An id without what gets lost in retyping it: case, character width and leading zeros."""
    return _LEADING_ZEROS.sub("", unicodedata.normalize("NFKC", external_id).casefold())
