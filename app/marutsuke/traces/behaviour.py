"""The traces as the ranking of slips wants them."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.engine.slips.behaviour import Behaviour, Choice, changes_of_mind
from marutsuke.exams.models import Batch
from marutsuke.review.models import Task
from marutsuke.traces.models import Trace, plain


def behaviour_of(session: Session, question_id: int) -> dict[tuple[int, int], Behaviour]:
    """By task id and grader id, in one query. Going back to an answer adds to the first visit."""
    query = (
        select(Trace.task_id, Trace.grader_id, Trace.shown_at)
        .add_columns(Trace.seconds, Trace.choices, Trace.symbols)
        .join(Task, Task.id == Trace.task_id)
        .join(Batch, Batch.id == Task.batch_id)
        .where(Batch.question_id == question_id)
        .order_by(Trace.shown_at)
    )
    seconds: dict[tuple[int, int], float] = defaultdict(float)
    choices: dict[tuple[int, int], list[Choice]] = defaultdict(list)
    symbols: dict[tuple[int, int], list[list[str]]] = defaultdict(list)
    for visit in session.execute(query):
        key = visit.task_id, visit.grader_id
        seconds[key] += visit.seconds
        choices[key] += plain(visit.choices, visit.shown_at)
        symbols[key] += visit.symbols.values()
    return {
        key: Behaviour(seconds[key], changes_of_mind(choices[key]), symbols[key]) for key in seconds
    }
