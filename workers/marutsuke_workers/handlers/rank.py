"""Rank a batch's grades by the chance of a slip."""

from marutsuke.db import find
from marutsuke.engine.models.scorers import make_scorer
from marutsuke.exams.models import Batch
from marutsuke.review import suspects
from marutsuke_workers.attempt import Attempt

LEAST_TO_LEARN_FROM = 30


def run(attempt: Attempt) -> None:
    with attempt.transaction() as session:
        batch = find(session, Batch, attempt.job.batch_id or 0)
        search = suspects.prepare(session, attempt.store, batch)
    grades, choice = search.grades, attempt.job.scorer
    # A batch that is marked by hand has no model, so one is made for the occasion.
    if choice and not grades.probabilities and len(search.unit_ids) >= LEAST_TO_LEARN_FROM:
        scorer = make_scorer(
            choice, grades.pool, attempt.settings.runtime_for(attempt.job.question_id)
        )
        predictions = scorer.score(grades.rubric, search.standing, attempt.report)
        search = search.with_model(search.unit_ids, predictions)
    ranking = search.ranking()
    with attempt.transaction() as session:
        attempt.finish(session)
        suspects.keep(session, ranking)
