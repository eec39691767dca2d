"""The certificate of a batch."""
