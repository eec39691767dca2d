"""Telling other systems what has happened, by signed HTTP requests."""
