"""Answers that an LMS's editor wrote as HTML."""

import hashlib
import re

from selectolax.lexbor import LexborHTMLParser

# An editor closes what it opens, which "a<b" or an answer about the <p> tag does not.
_MARKUP = re.compile(
    r"</(?:p|div|span|[biu]|em|strong|li|su[bp]|pre|h\d|td)>|<(?:br|img|video|audio|iframe)\b", re.I
)

# What to write before and after an element. Without these 10² would read 102.
_AROUND = {
    "p, div, li, tr, pre, blockquote, h1, h2, h3, h4, h5, h6": ("\r", "\r"),
    "br": ("\n", ""),
    "td + td": ("\t", ""),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "rt": ("(", ")"),
    "s, del, strike": ("~~", "~~"),
}
_BLOCK_EDGES = re.compile(r"\r(?:[ \t\n]*\r)*")  # The parser leaves no \r of the text's own.


def plain_text(cell: str, author: str = "") -> str:
    if not _MARKUP.search(cell):
        return cell
    page = LexborHTMLParser(cell)
    page.strip_tags(["script", "style", "rp"])
    for element in page.css("img, video, audio, iframe"):
        element.insert_before(element.attrs.get("data-equation-content") or _stand_in(cell, author))
    for selector, (before, after) in _AROUND.items():
        for element in page.css(selector):
            element.insert_before(before)
            element.insert_after(after)
    return _BLOCK_EDGES.sub("\n", page.text()).strip("\n")


def _stand_in(cell: str, author: str) -> str:
    """Two students' photos of their work are neither blanks nor one answer with one grade."""
    digest = hashlib.sha256(f"{author} {cell}".encode()).hexdigest()
    return f"[media {digest[:8]}]" if author else "[media]"
