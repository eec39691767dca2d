"""Job handlers, and the two ways to run them: embedded or on Celery."""
