"""Finished marks: finding them, changing them, and learning from them."""
