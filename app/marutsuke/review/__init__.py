"""What people do: tasks, claims and grades."""
