"""Learn from a question's grades, and score a batch."""

from marutsuke_workers.attempt import Attempt
from marutsuke_workers.training import prepare, train


def run(attempt: Attempt) -> None:
    trained = train(attempt, prepare(attempt))
    with attempt.transaction() as session:
        attempt.finish(session)
        session.add(trained.version)
