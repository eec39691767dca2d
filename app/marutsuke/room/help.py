"""What a marker may see beside an answer. A blind task gets none of it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration.freezes import freezes_of
from marutsuke.calibration.store import ModelStore
from marutsuke.db import find
from marutsuke.engine.differences import differences
from marutsuke.engine.highlights import pieces
from marutsuke.engine.likeness import most_alike
from marutsuke.exams.models import Batch, Unit
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.results.highlights import explain
from marutsuke.review.models import Grade, Task
from marutsuke.review.tasks import kept_secret
from marutsuke.room.examples import decisions_on, latest_graded
from marutsuke.room.models import HelpSetting
from marutsuke.room.schemas import Help, SimilarAnswer

_SHOWN = 3
_SEARCHED = 2000
_LEAST_LIKENESS = 0.1


def help_with(session: Session, store: ModelStore, user: User, batch: Batch, task: Task) -> Help:
    if task.blind or task.claimed_by != user.id:
        return Help(similar=[], suggestions=[])
    unit = find(session, Unit, task.unit_id)
    suggest = _may_suggest(session, user, batch, task)
    return Help(
        similar=_similar(session, batch, unit),
        suggestions=explain(session, store, batch, unit.id, unit.text) if suggest else [],
    )


def suggestions_are_on(session: Session, question: Question) -> bool:
    return bool(session.scalar(select(HelpSetting.suggestions).filter_by(question_id=question.id)))


def turn_suggestions(session: Session, question: Question, *, on: bool) -> None:
    lock_question(session, question.id)
    setting = session.scalar(select(HelpSetting).filter_by(question_id=question.id))
    setting = setting or HelpSetting(question_id=question.id)
    setting.suggestions = on
    session.add(setting)


def _may_suggest(session: Session, user: User, batch: Batch, task: Task) -> bool:
    """Only where the model's opinion cannot colour a grade that the model is measured by.

    A random sample sets its threshold. A task that is held cannot be frozen, and so cannot be
    drawn; but once scores are frozen, one on a similar answer would give a draw's away.
    """
    return (
        suggestions_are_on(session, batch.question)
        and task.selection != "random"
        and task.holder == user.id
        and not freezes_of(session, batch)
    )


def _similar(session: Session, batch: Batch, unit: Unit) -> list[SimilarAnswer]:
    showable = Grade.unit_id != unit.id, Grade.unit_id.not_in(kept_secret(batch))
    texts = latest_graded(session, batch, _SEARCHED, *showable)
    unit_ids = list(texts)
    matches = most_alike(unit.text, list(texts.values()), _SHOWN, _LEAST_LIKENESS)
    decisions = decisions_on(session, batch, [unit_ids[match.row] for match in matches])
    rubric, similar = rubric_of(session, batch.question), []
    for unit_id, standing in decisions.items():
        text = texts[unit_id]
        if (marks := rubric.mark(standing, text)).complete:
            cut = pieces(text, differences(text, unit.text, batch.question.language))
            similar.append(SimilarAnswer(pieces=cut, total=marks.total, scores=marks.scores))
    return similar
