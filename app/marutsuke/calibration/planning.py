"""Asking the planner about a batch, and doing what it says.

The plan is drafted without a lock, so that saves never wait for it, and carried out under one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from time import process_time

import numpy as np
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import add_freeze, basis_of, record_draws
from marutsuke.calibration.models import Freeze
from marutsuke.calibration.snapshots import View, view_of
from marutsuke.calibration.store import ModelStore
from marutsuke.calibration.versions import newest_model, serving_scorer
from marutsuke.db import now
from marutsuke.engine.forecast import forecast
from marutsuke.engine.planner import plan
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.snapshot import Plan, Workload
from marutsuke.exams import pass_marks, tallies
from marutsuke.exams.ledger import Ledger
from marutsuke.exams.models import Batch, Outlook, Tally
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import ACTIVE
from marutsuke.review import tasks
from marutsuke.review.models import Planned
from marutsuke.review.tasks import Offer
from marutsuke.webhooks import news

LONG_QUEUE = 100
"""More than a room full of markers clears in a second."""
REST = 3
"""While its queue lasts, a batch's next plan waits this many times as long as the last took."""


@dataclass(frozen=True)
class Draft:
    view: View
    plan: Plan
    workload: Workload
    premises: object
    tally: Tally
    queue: tasks.Changes
    rest: timedelta


def draft(session: Session, store: ModelStore, batch: Batch) -> Draft:
    began = process_time()
    premises, stamp = _premises(session, batch), tallies.stamp_of(session, batch)
    view = view_of(session, store, batch)
    # Fresh entropy for every set of draws: there is no seed for anyone to learn or choose.
    planned = plan(view.snapshot, np.random.default_rng())
    target = 0.0 if planned.by_hand else batch.policy.target or 0.0
    workload = forecast(view.snapshot, [target])[0]
    offers = _offers(view, planned)
    queue = tasks.compare(session, batch, offers, view.ledger.gradebook.last_id)
    tally = tallies.tally_of(view.ledger, stamp)
    rest = timedelta(seconds=min(REST * (process_time() - began), len(offers) // LONG_QUEUE))
    return Draft(view, planned, workload, premises, tally, queue, rest)


def carry_out(session: Session, drafted: Draft) -> bool:
    """False if the draft is out of date. The caller holds the question's lock."""
    view, planned = drafted.view, drafted.plan
    batch = view.ledger.batch
    if _premises(session, batch) != drafted.premises:
        jobs.request_plan(session, batch.question_id, batch.id)
        return False
    _freeze(session, view, planned)
    before = batch.tally
    tallies.store(session, batch, drafted.tally)
    pass_marks.follow_up(session, batch, before)
    _track_blindness(view.ledger, planned)
    tasks.apply(session, batch, drafted.queue)
    no_model = planned.by_hand and view.scorer is None and batch.policy.target is not None
    batch.outlook = Outlook(
        taus=dict(planned.taus),
        queued=planned.queued,
        workload=drafted.workload,
        by_hand="no-model" if no_model else planned.by_hand,
    )
    news.look_out(session, batch)
    idle = not jobs.jobs_of(session, batch.id, "fit", ACTIVE)
    stale = planned.refit or view.lacks_answers or _should_encode(view, planned)
    if view.scorer and idle and stale:
        jobs.enqueue(session, "fit", batch.question_id, batch.id, view.scorer)
    return True


def _premises(session: Session, batch: Batch) -> object:
    """What makes a plan worthless if it changes. New grades do not: they only shorten it."""
    model = newest_model(session, batch)
    # An open batch freezes nothing, and answers can reach it faster than plans are made.
    revised_at = None if batch.policy.collecting else batch.revised_at
    settings = (batch.policy, batch.released, revised_at, batch.question.generation)
    return (settings, serving_scorer(session, batch), model and model.id)


def _should_encode(view: View, planned: Plan) -> bool:
    """The `dev` method trains only after its sample, but the encoding need not wait for that."""
    cheap = view.scorer is not None and view.scorer.cheap_to_refit
    return cheap and not (view.model or planned.by_hand or planned.frozen) and planned.queued > 0


def _freeze(session: Session, view: View, planned: Plan) -> None:
    batch, rubric = view.ledger.batch, view.ledger.rubric
    stored = {each.part.key: each.freeze for each in view.ledger.accepted}
    for part in view.snapshot.parts:
        frozen = planned.frozen.get(part.key)
        if frozen and part.key in stored:
            record_draws(stored[part.key], frozen.audit)
        elif frozen and view.model:
            freeze = Freeze(
                batch_id=batch.id,
                basis=basis_of(batch, rubric),
                part=part.key,
                model_id=view.model.id,
                last_grade_id=view.ledger.gradebook.last_id,
                target=batch.policy.target_of(part),
            )
            add_freeze(session, freeze, rubric, frozen, view.unit_ids)
            batch.revised_at = now()


def _track_blindness(ledger: Ledger, planned: Plan) -> None:
    batch = ledger.batch
    if batch.blindness == "shown" and any(each.selection == "audit" for each in planned.requests):
        batch.blindness = "audited-later"
    shown = ledger.scores_stand or (planned.frozen and not batch.policy.audit)
    if batch.blindness == "hidden" and shown:
        batch.blindness = "shown"


def _offers(view: View, planned: Plan) -> list[Offer]:
    keys = [item.key for item in view.ledger.rubric.items]
    unit_ids, sizes = view.unit_ids.tolist(), view.snapshot.sizes.tolist()
    offers: dict[int, Offer] = {}
    for row, columns, selection in _wanted(view, planned):
        spared = [key for column, key in enumerate(keys) if column not in columns]
        offer = Offer(unit_ids[row], max(sizes[row], 1), spared, selection)
        offers.setdefault(offer.unit_id, offer)
    for unit_id, gaps in view.ledger.gaps_apart().items():
        spared = [key for column, key in enumerate(keys) if column not in gaps]
        offers.setdefault(
            unit_id, Offer(unit_id, view.ledger.unit_sizes[unit_id], spared, "chosen")
        )
    return list(offers.values())


def _wanted(view: View, planned: Plan) -> Iterator[tuple[int, Sequence[int], Planned]]:
    """The planner's requests, then late copies of frozen answers, then those near a pass mark."""
    for request in planned.requests:
        yield request.unit, request.columns, request.selection
    ledger = view.ledger
    near = pass_marks.units_to_grade(ledger.batch) if ledger.scores_stand else []
    further: dict[Planned, list[int]] = {
        "chosen": sorted(ledger.outgrown),
        "borderline": [unit_id for unit_id in near if ledger.unit_sizes[unit_id]],
    }
    for selection, unit_ids in further.items():
        for row in np.searchsorted(view.unit_ids, unit_ids).tolist():
            if gaps := np.flatnonzero(view.snapshot.graded[row] == UNJUDGED).tolist():
                yield row, gaps, selection
