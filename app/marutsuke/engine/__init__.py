"""Arrays and texts in, arrays out: no web and no database."""
