"""Answers that an LMS's editor wrote as HTML."""

import re

from selectolax.lexbor import LexborHTMLParser

# An editor closes what it opens, which "a<b" or an answer about the <p> tag does not.
_MARKUP = re.compile(r"</(?:p|div|span|[biu]|em|strong|li|su[bp]|pre|h\d|td)>|<(?:br|img)\b", re.I)

# What to write before and after an element. Without these 10² would read 102, and a photo of
# the student's work would be a blank.
_AROUND = {
    "p, div, li, tr, pre, blockquote, h1, h2, h3, h4, h5, h6": ("\r", "\r"),
    "br": ("\n", ""),
    "td + td": ("\t", ""),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "rt": ("(", ")"),
    "s, del, strike": ("~~", "~~"),
    "img, video, audio": ("[media]", ""),
}
_BLOCK_EDGES = re.compile(r"\r(?:[ \t\n]*\r)*")  # The parser leaves no \r of the text's own.


def plain_text(cell: str) -> str:
    if not _MARKUP.search(cell):
        return cell
    page = LexborHTMLParser(cell)
    page.strip_tags(["script", "style", "rp"])
    for selector, (before, after) in _AROUND.items():
        for element in page.css(selector):
            element.insert_before(before)
            element.insert_after(after)
    return _BLOCK_EDGES.sub("\n", page.text()).strip("\n")
