"""A child process for each queue, restarted if it dies, and gone when its parent is."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from marutsuke.jobs.models import Queue
from marutsuke.operations import logs, memory
from marutsuke.settings import Settings

Work = Callable[[Settings, Queue], None]
_CHECK_SECONDS = 0.5
log = logging.getLogger(__name__)


@contextmanager
def supervised(work: Work, settings: Settings, queues: Sequence[Queue]) -> Iterator[None]:
    stop = threading.Event()
    keepers = [
        threading.Thread(target=_keep_running, args=(work, settings, queue, stop), daemon=True)
        for queue in queues
    ]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        stop.set()
        for keeper in keepers:
            keeper.join()


def _keep_running(work: Work, settings: Settings, queue: Queue, stop: threading.Event) -> None:
    spawn = multiprocessing.get_context("spawn")
    while not stop.is_set():
        child = spawn.Process(target=_child, args=(work, settings, queue), name=queue)
        child.start()
        while not stop.wait(_CHECK_SECONDS) and child.is_alive():
            pass
        if not stop.is_set():
            log.warning("The %s worker ended with code %s; restarting it", queue, child.exitcode)
        child.kill()  # Jobs are idempotent, and a fine-tuning would not stop for minutes.
        child.join()


def _child(work: Work, settings: Settings, queue: Queue) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    logs.configure(settings.log_level)
    if queue == "light":
        memory.collect_less_often()
    if queue == "model" and "OMP_NUM_THREADS" not in os.environ:
        _leave_a_core_free()
    if hasattr(os, "nice"):  # On a shared machine, graders' requests go first, and models last.
        os.nice(5 if queue == "light" else 10)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    work(settings, queue)


def _leave_a_core_free() -> None:
    """Refits run all the while that people grade, and on every core they would hold up saves."""
    threads = max(cpu_count() - 1, 1)
    threadpool_limits(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)  # For the libraries that are not loaded yet.


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
