"""An eye tracker's fixations, mapped to the words and levels that were on the screen."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from marutsuke.accounts.models import User
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Batch
from marutsuke.questions.models import rubric_of
from marutsuke.review.models import Task
from marutsuke.traces.models import Trace
from marutsuke.traces.schemas import MOST_LOOKS, Fixation, FixationsIn, Layout, Look, Mapped, Space
from marutsuke.traces.service import records_dwell, symbols_of

_SLACK = 20
"""CSS pixels by which a fixation may miss a region: about half a degree, a tracker's accuracy."""


def add_fixations(session: Session, course_id: int, grader: User, sent: FixationsIn) -> Mapped:
    if not records_dwell(session, course_id):
        raise ConflictError(
            "This course does not record where markers look. A teacher can turn that on."
        )
    by_trace = _by_trace(session, course_id, grader, sent)
    hit = Trace.id.in_(by_trace)
    # Writing first makes two uploads for one answer take turns, on SQLite as well.
    session.execute(update(Trace).where(hit).values(grader_id=grader.id))
    query = select(Trace, Batch).join(Task, Task.id == Trace.task_id).join(Batch).where(hit)
    mapped = 0
    for trace, batch in session.execute(query.options(undefer(Trace.layouts))):
        looks = [
            look
            for layout in trace.layouts
            for look in _looks(layout, by_trace[trace.id], sent.space)
        ]
        mapped += len({look.at for look in looks})
        gaze = {look.at: look for look in [*trace.gaze, *looks]}
        trace.gaze = [gaze[at] for at in sorted(gaze)[:MOST_LOOKS]]
        trace.symbols = symbols_of(trace, rubric_of(session, batch.question))
    matched = sum(map(len, by_trace.values()))
    return Mapped(
        mapped=mapped, elsewhere=matched - mapped, unmatched=len(sent.fixations) - matched
    )


def _by_trace(
    session: Session, course_id: int, grader: User, sent: FixationsIn
) -> dict[int, list[Fixation]]:
    """Each visit's fixations, with their times counted from its start."""
    query = select(Trace.id, Trace.shown_at, Trace.duration).order_by(Trace.shown_at)
    visits = session.execute(query.filter_by(course_id=course_id, grader_id=grader.id)).all()
    starts = [visit.shown_at for visit in visits]
    found = defaultdict(list)
    for fixation in sent.fixations:
        at = fixation.at + sent.clock_offset
        if begun := bisect_right(starts, at):
            trace_id, shown_at, duration = visits[begun - 1]
            if at <= shown_at + duration:
                found[trace_id].append(fixation.model_copy(update={"at": at - shown_at}))
    return found


def _looks(layout: Layout, fixations: Sequence[Fixation], space: Space) -> Iterator[Look]:
    """Each takes the nearest box. Of two that hold it, as an item and its level do, the smaller."""
    if not layout.boxes:
        return
    corners, sizes = np.hsplit(np.array([box.rectangle for box in layout.boxes]), 2)
    for fixation in fixations:
        if not layout.at <= fixation.at <= layout.until:
            continue
        point = np.array([fixation.x, fixation.y])
        if space == "screen":
            point = layout.screen[:2] + point * layout.screen[2:]
        misses = np.hypot(*np.maximum(corners - point, point - corners - sizes).clip(0).T)
        nearest = np.lexsort([sizes.prod(axis=1), misses])[0]
        if misses[nearest] <= _SLACK:
            region = layout.boxes[nearest].model_dump(exclude={"rectangle"})
            yield Look(at=fixation.at, duration=fixation.duration, **region)
