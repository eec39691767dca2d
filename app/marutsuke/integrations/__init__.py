"""What an LMS needs: answers that arrive one by one, and calls that are safe to repeat."""
