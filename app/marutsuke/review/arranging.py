"""Changing how a question is marked, and passing that on to its open batches."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

from marutsuke.errors import InputError
from marutsuke.exams.batches import unreleased_batches
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question
from marutsuke.review import claims, opinions, teams
from marutsuke.review.marking import Marking


def change(session: Session, question: Question, changes: Mapping[str, Any]) -> Marking:
    lock_question(session, question.id)
    old, new = question.marking, replace(question.marking, **changes)
    known = {user.id for user, _ in teams.people_of(session, question)}
    if strangers := {*new.markers, *new.admitted} - {*old.markers, *old.admitted} - known:
        raise InputError("User {id} is not in this question's course.", id=min(strangers))
    question.marking = new
    session.flush()
    for batch in unreleased_batches(session, question.id):
        for holder, _ in claims.holders(session, batch):
            if not teams.is_on_team(session, holder, question):
                claims.release(session, batch, holder.id)
        if new.double_share != old.double_share:
            opinions.follow_share(session, batch)
        if (new.double_share, new.check_share) != (old.double_share, old.check_share):
            jobs.request_plan(session, question.id, batch.id)
    return new
