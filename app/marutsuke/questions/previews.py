"""What an edit would do to a question's open batches. Nothing is stored."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from pydantic import Field
from sqlalchemy.orm import Session

from marutsuke.db import find
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.ledger import Ledger, ledger_from, load_ledger
from marutsuke.exams.models import Batch, Unit
from marutsuke.exams.results import Score, Scoresheet
from marutsuke.fields import Reply
from marutsuke.questions.models import Question
from marutsuke.questions.revisions import propose
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.schemas import QuestionChange
from marutsuke.questions.wording import rule_words
from marutsuke.review.gradebook import Gradebook
from marutsuke.web.language import Translate

MOST_EXAMPLES = 5

Effect = Literal["raised", "lowered", "zeroed", "settled", "requeued", "withdrawn"]


class Example(Reply):
    text: str
    before: float | None
    after: float | None
    broken_rules: list[str]


class BatchPreview(Reply):
    """Each count is of answers, and no answer is in two."""

    id: int
    title: str
    raised: int = 0
    lowered: int = 0
    zeroed: int = Field(0, description="A rule would give them 0, and did not before.")
    settled: int = Field(0, description="They would have a total, and have none now.")
    requeued: int = Field(0, description="They would need a new judgement.")
    withdrawn: int = Field(0, description="They would lose the model's score.")
    audit: Literal["kept", "void", "restored"] | None
    examples: list[Example]


class Preview(Reply):
    max_points: float
    needs_old_grades: bool = Field(description="The change is refused without `old_grades`.")
    batches: list[BatchPreview] = Field(description="The unreleased ones that it would affect.")


def preview(session: Session, question: Question, change: QuestionChange, _: Translate) -> Preview:
    revision = propose(session, question, change)
    afresh = change.old_grades == "regrade"
    batches = unreleased_batches(session, question.id) if revision.is_new or afresh else ()
    previews = (_compare(session, batch, revision.rubric, afresh, _) for batch in batches)
    return Preview(
        max_points=revision.rubric.max_points,
        needs_old_grades=revision.needs_old_grades,
        batches=[each for each in previews if each],
    )


def _compare(
    session: Session, batch: Batch, rubric: StoredRubric, afresh: bool, _: Translate
) -> BatchPreview | None:
    old = load_ledger(session, batch)
    new = ledger_from(session, batch, rubric, old.answers, old.gradebook)
    if afresh:
        new = replace(new, gradebook=Gradebook([], batch.id), accepted=[], scores_stand=False)
    score_now, score_then = Scoresheet(old).score, Scoresheet(new).score
    effects: Counter[str] = Counter()
    examples: dict[object, tuple[int, Score, Score]] = {}
    for answer in old.answers:
        before, after = score_now(answer), score_then(answer)
        if effect := _effect(before, after):
            effects[effect] += 1
            if answer.unit_id and effect != "withdrawn" and len(examples) < MOST_EXAMPLES:
                examples.setdefault((before.total, after.total), (answer.unit_id, before, after))
    audit = _audit(old, new)
    if not effects and audit in ("kept", None):
        return None
    shown = [
        Example(
            text=find(session, Unit, unit_id).text,
            before=before.total,
            after=after.total,
            broken_rules=[rule_words(rule, _) for rule in new.broken.get(unit_id, ())],
        )
        for unit_id, before, after in examples.values()
    ]
    return BatchPreview(id=batch.id, title=batch.exam.title, audit=audit, examples=shown, **effects)


def _effect(before: Score, after: Score) -> Effect | None:
    if after.marks is None:
        if before.marks is None:
            return None
        return "withdrawn" if before.source == "model" else "requeued"
    if after.marks.zeroed and not (before.marks and before.marks.zeroed):
        return "zeroed"
    if before.marks is None:
        return "settled"
    if after.marks.total == before.marks.total:
        return None
    return "raised" if after.marks.total > before.marks.total else "lowered"


def _audit(old: Ledger, new: Ledger) -> Literal["kept", "void", "restored"] | None:
    before, after = ({each.freeze.id for each in ledger.accepted} for ledger in (old, new))
    if after:
        return "kept" if after == before else "restored"
    return "void" if before else None
