"""Mistakes by people: which decisions are likely to be wrong, from the text and from behaviour."""
