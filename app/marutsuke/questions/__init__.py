"""Questions, their rubrics and their settings."""
