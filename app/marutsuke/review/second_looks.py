"""The queue of suspected slips: asking for its ranking, reading it, and sending grades out."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, exists, func, insert, select
from sqlalchemy.orm import Session, aliased

from marutsuke.engine.presets import NO_ENCODER
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Answer, Batch
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import ACTIVE, Job
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.review import opinions
from marutsuke.review.models import FIRST_MARKS, Grade, SlipRanking, Suspect, Task

MOST_RANKED = 2000

_later = aliased(Grade)
_REPLACED = exists().where(
    _later.unit_id == Grade.unit_id,
    _later.batch_id == Grade.batch_id,
    _later.id > Grade.id,
    _later.shared | ((_later.answer_id == Grade.answer_id) & (_later.selection != "imported")),
)
_IN_QUEUE = exists().where(
    Task.unit_id == Grade.unit_id,
    Task.batch_id == Grade.batch_id,
    Task.state == "open",
    Task.check_id.is_(None),
)


def request_ranking(session: Session, batch: Batch) -> Job:
    """The scorer is for a batch that has no model. It needs no download."""
    lock_question(session, batch.question_id)
    for job in jobs.jobs_of(session, batch.id, "rank", ["failed", "cancelled"]):
        session.delete(job)
    for job in jobs.jobs_of(session, batch.id, "rank", ACTIVE):
        return job
    scorer = ScorerChoice(encoder=NO_ENCODER)
    return jobs.enqueue(session, "rank", batch.question_id, batch.id, scorer)


def ranking_of(session: Session, batch: Batch) -> SlipRanking | None:
    return session.scalar(select(SlipRanking).filter_by(batch_id=batch.id))


def unchecked(batch: Batch) -> Select[Grade]:
    """The batch's first marks that still stand, and that nobody has looked at or is about to."""
    query = select(Grade).filter_by(batch_id=batch.id, era=batch.era, shared=True)
    return query.where(
        Grade.selection.in_(FIRST_MARKS), ~_REPLACED, ~opinions.LOOKED_AT, ~_IN_QUEUE
    )


def suspects_of(session: Session, batch: Batch, limit: int) -> list[tuple[Suspect, Grade]]:
    """The top of the last ranking, less what has been dealt with since."""
    ranking = ranking_of(session, batch)
    ranked = ranking.suspects if ranking else []
    ids = unchecked(batch).with_only_columns(Grade.id)
    left = set(session.scalars(ids.where(Grade.id.in_([each.grade_id for each in ranked]))))
    top = [each for each in ranked if each.grade_id in left][:limit]
    grades = _unchecked_among(session, batch, [each.grade_id for each in top])
    return [(each, grades[each.grade_id]) for each in top if each.grade_id in grades]


def send(session: Session, batch: Batch, count: int | None, grade_ids: Sequence[int]) -> int:
    """Open second looks at these grades, and at the `count` likeliest slips. Returns how many."""
    lock_question(session, batch.question_id)
    if batch.released:
        raise ConflictError("This batch has been released. Reopen it to ask for second looks.")
    if count and ranking_of(session, batch) is None:
        raise ConflictError("This batch's grades have not been ranked yet. Rank them first.")
    firsts = _unchecked_among(session, batch, grade_ids)
    if count:
        firsts |= {grade.id: grade for _, grade in suspects_of(session, batch, count)}
    if not firsts:
        return 0
    rubric = rubric_of(session, batch.question)
    counts = select(Answer.unit_id, func.count()).filter_by(batch_id=batch.id)
    counts = counts.where(Answer.unit_id.in_([grade.unit_id for grade in firsts.values()]))
    sizes = dict(session.execute(counts.group_by(Answer.unit_id)).all())
    rows = []
    for position, first in enumerate(firsts.values(), start=-len(firsts)):
        judged = rubric.scores(first.decisions)
        spared = [item.key for item in rubric.items if item.key not in judged]
        task = opinions.task_for("second_look", first, sizes.get(first.unit_id, 1), spared)
        rows.append(task | {"position": position})
    session.execute(insert(Task), rows)
    return len(rows)


def _unchecked_among(session: Session, batch: Batch, ids: Collection[int]) -> dict[int, Grade]:
    return {each.id: each for each in session.scalars(unchecked(batch).where(Grade.id.in_(ids)))}
