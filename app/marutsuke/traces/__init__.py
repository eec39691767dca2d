"""How graders worked: time, changes of mind and, where a course asks for it, where they looked."""
