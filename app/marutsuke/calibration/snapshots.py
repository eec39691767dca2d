"""A batch's rows as the engine's arrays. Each array has a row for each unit, in order of id."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.calibration.models import ModelVersion
from marutsuke.calibration.store import ModelStore
from marutsuke.calibration.versions import newest_model, serving_scorer
from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.scoring import Pool, Predictions, ScorerChoice
from marutsuke.engine.snapshot import Snapshot
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.units import texts_of
from marutsuke.review.tasks import held_units


@dataclass(frozen=True)
class View:
    """A snapshot, with the rows that it was made from."""

    ledger: Ledger
    scorer: ScorerChoice | None
    model: ModelVersion | None
    unit_ids: Ints
    snapshot: Snapshot

    @property
    def lacks_answers(self) -> bool:
        return self.ledger.batch.policy.collecting and not _covers(self.unit_ids, self.ledger)


def view_of(session: Session, store: ModelStore, batch: Batch) -> View:
    ledger = load_ledger(session, batch)
    scorer, model = serving_scorer(session, batch), newest_model(session, batch)
    scored = _predictions(store, model, ledger) if model and model.scorer == scorer else None
    unit_ids, predictions = scored or (pool_units(ledger), None)
    held = held_units(session, batch)
    snapshot = snapshot_of(ledger, scorer, unit_ids, predictions)
    snapshot = replace(snapshot, held=np.isin(unit_ids, held))
    return View(ledger, scorer, model if scored else None, unit_ids, snapshot)


def snapshot_of(
    ledger: Ledger, scorer: ScorerChoice | None, unit_ids: Ints, predictions: Predictions | None
) -> Snapshot:
    policy = ledger.batch.policy
    if scorer is None and not ledger.accepted:
        policy = replace(policy, target=None)
    elif scorer:
        policy = policy.for_scorer(scorer)
    ours = np.isin(unit_ids, [answer.unit_id or 0 for answer in ledger.answers])
    lottery = np.full(len(unit_ids), 0.5)
    lottery[ours] = np.random.default_rng(ledger.batch.seed).random(ours.sum())
    return Snapshot(
        rubric=ledger.rubric.engine,
        policy=policy,
        answers=ledger.size,
        sizes=np.array([ledger.unit_sizes.get(unit_id, 0) for unit_id in unit_ids.tolist()], int),
        graded=graded_levels(ledger, unit_ids),
        random=np.isin(unit_ids, [unit_id or 0 for unit_id in ledger.gradebook.random_units]),
        held=np.zeros(len(unit_ids), bool),
        lottery=lottery,
        predictions=predictions,
        frozen={each.part.key: each.among(unit_ids) for each in ledger.accepted},
    )


def pool_units(ledger: Ledger) -> Ints:
    """The batch's own units, and those that were graded in the question's other batches."""
    ids = {answer.unit_id for answer in ledger.answers} | ledger.gradebook.units.keys()
    for each in ledger.accepted:  # A frozen unit stays in its audit after its answers have left.
        ids.update(each.frozen.units.tolist())
    return np.array(sorted(unit_id for unit_id in ids if unit_id), int)


def graded_levels(ledger: Ledger, unit_ids: Ints) -> Ints:
    levels = ledger.rubric.engine.unjudged(len(unit_ids))
    graded = ledger.gradebook.units
    rows = np.flatnonzero(np.isin(unit_ids, [unit_id or 0 for unit_id in graded]))
    if len(rows):
        levels[rows] = [ledger.rubric.indices(graded[u].decisions) for u in unit_ids[rows].tolist()]
    return levels


def pool_of(session: Session, batch: Batch, unit_ids: Ints) -> Pool:
    question = batch.question
    return Pool(
        texts=texts_of(session, question, unit_ids.tolist()),
        language=question.base_language,
        prompt=question.prompt,
        outside=_outside_scores(session, batch, unit_ids),
    )


def _predictions(
    store: ModelStore, model: ModelVersion, ledger: Ledger
) -> tuple[Ints, Predictions] | None:
    """None if answers have come since, or the file is gone, as after a database was restored."""
    scored = store.find(model.question_id, model.predictions_file)
    # An open batch always has newer answers. They wait for the next fit, and the rest carry on.
    usable = scored and (ledger.batch.policy.collecting or _covers(scored[0], ledger))
    return scored if usable else None


def _covers(unit_ids: Ints, ledger: Ledger) -> bool:
    return {answer.unit_id for answer in ledger.answers} <= {None, *unit_ids.tolist()}


def _outside_scores(session: Session, batch: Batch, unit_ids: Ints) -> Floats | None:
    """Each unit's mean score from each outside grader that this batch has."""
    rows = session.execute(
        select(Answer.batch_id, Answer.unit_id, Answer.outside)
        .join(Batch)
        .where(Batch.question_id == batch.question_id, Answer.outside.is_not(None))
    )
    given: defaultdict[tuple[int | None, str], list[float]] = defaultdict(list)
    names: set[str] = set()
    for batch_id, unit_id, scores in rows:
        for name, score in (scores or {}).items():
            given[unit_id, name].append(score)
            if batch_id == batch.id:
                names.add(name)
    if not names:
        return None
    return np.array(
        [
            [fmean(given.get((unit_id, name), [np.nan])) for name in sorted(names)]
            for unit_id in unit_ids.tolist()
        ]
    )
