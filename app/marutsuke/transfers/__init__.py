"""Teachers' files on their way in, and marks on their way out."""
