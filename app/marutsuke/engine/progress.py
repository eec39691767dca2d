"""Sharing one `Progress` among the steps of a long job."""

from marutsuke.engine.scoring import Progress


def stage(progress: Progress, index: int, count: int) -> Progress:
    """The progress of one among `count` equal steps."""
    return lambda share: progress((index + share) / count)
