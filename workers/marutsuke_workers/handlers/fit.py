"""Learn from a question's grades, and score a batch."""

from marutsuke.engine.presets import NO_ENCODER
from marutsuke.jobs import chunks
from marutsuke_workers.attempt import Attempt
from marutsuke_workers.training import prepare, train


def run(attempt: Attempt) -> None:
    if _waits_for_chunks(attempt):
        return
    trained = train(attempt, prepare(attempt))
    with attempt.transaction() as session:
        attempt.finish(session)
        session.add(trained.version)


def _waits_for_chunks(attempt: Attempt) -> bool:
    assert attempt.job.scorer is not None
    choice = attempt.settings.with_encoder(attempt.job.scorer)
    if choice.encoder == NO_ENCODER or not choice.cheap_to_refit:
        return False
    with attempt.transaction() as session:
        if unit_ids := chunks.unshared_units(session, attempt.job):
            chunks.share_out(session, attempt.row(session), unit_ids)
    return bool(unit_ids)
