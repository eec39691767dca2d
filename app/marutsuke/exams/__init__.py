"""Batches of answers: in from an upload, out as results."""
