"""Running a site: its health, metrics and logs, backups, and deleting data."""
