"""Learn from a question's grades, and score a batch."""

from marutsuke_workers.attempt import Attempt
from marutsuke_workers.training import prepare, train, waits_for_chunks


def run(attempt: Attempt) -> None:
    if waits_for_chunks(attempt):
        return
    trained = train(attempt, prepare(attempt))
    with attempt.transaction() as session:
        attempt.finish(session)
        session.add(trained.version)
