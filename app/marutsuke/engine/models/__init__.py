"""Encoders and scorers: the only code that imports torch."""
