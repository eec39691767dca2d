"""The grading screen: groups of answers, and the help that a marker gets."""
