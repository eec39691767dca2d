"""Spreadsheets in and out. Nothing here knows about the web, the database or the engine."""
