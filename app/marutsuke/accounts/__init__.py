"""People, their credentials, and the courses that decide who may see what."""
