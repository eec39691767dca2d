"""Python's cycle collector, tuned for processes that read whole batches."""

import gc


def collect_less_often() -> None:
    """By default it goes over a large batch's rows again and again, for up to half of the time."""
    gc.set_threshold(50_000)
