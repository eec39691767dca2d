"""For a batch's lead: suspected slips, second looks, and what has been referred to them."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import select

from marutsuke.accounts.models import User
from marutsuke.exams.api import LedBatch
from marutsuke.exams.models import Unit
from marutsuke.fields import Body, Id, Reply
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import ACTIVE
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.models import lock_question
from marutsuke.review import opinions, referrals, second_looks
from marutsuke.review.gradebook import last_grade_id
from marutsuke.review.referrals import Referral
from marutsuke.review.second_looks import MOST_RANKED
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext, Translate
from marutsuke.web.paging import Page, Paging

router = APIRouter(tags=["second looks"])


class SuspectOut(Reply):
    grade_id: int
    answer_id: int | None
    text: str
    grader: str
    chance: float = Field(description="That a second marker would give another score.")
    reason: str
    explanation: str
    item: str | None = Field(description="The item that is most in doubt.")
    similar_text: str | None = Field(description="A near-identical answer with another score.")


class Slips(Reply):
    suspects: list[SuspectOut] = Field(description="Likeliest first. No score is shown.")
    ranked_at: datetime | None
    stale: bool = Field(description="Grades have been given since: rank again to learn from them.")
    job: JobOut | None = Field(description="A ranking that is under way, or has failed.")


class SecondLooksIn(Body):
    count: int | None = Field(None, ge=1, le=MOST_RANKED, description="The likeliest slips.")
    grade_ids: list[Id] = Field(default_factory=list, max_length=MOST_RANKED)


class SecondLooksOut(Reply):
    asked: int = Field(description="A grade that was replaced or looked at before is left out.")


@router.post("/batches/{batch_id}/slips", status_code=202)
def rank_slips(batch: LedBatch, session: Db, gettext: Gettext) -> JobOut:
    """Rank the batch's grades by the chance of a slip. No grade changes."""
    return JobOut.of(second_looks.request_ranking(session, batch), gettext)


@router.get("/batches/{batch_id}/slips")
def get_slips(
    batch: LedBatch,
    session: Db,
    gettext: Gettext,
    limit: Annotated[int, Query(ge=1, le=MOST_RANKED)] = 100,
) -> Slips:
    ranking = second_looks.ranking_of(session, batch)
    top = second_looks.suspects_of(session, batch, limit)
    units = {unit for each, grade in top for unit in (grade.unit_id, each.twin_unit_id)}
    texts = dict(session.execute(select(Unit.id, Unit.text).where(Unit.id.in_(units))).all())
    users = select(User).where(User.id.in_({grade.grader_id for _, grade in top}))
    names = {user.id: user.label for user in session.scalars(users)}
    explanations = _explanations(gettext)
    under_way = jobs.jobs_of(session, batch.id, "rank", [*ACTIVE, "failed"])
    return Slips(
        suspects=[
            SuspectOut(
                **vars(each),
                answer_id=grade.answer_id,
                text=texts[grade.unit_id or 0],
                grader=names[grade.grader_id],
                explanation=explanations[each.reason],
                similar_text=texts.get(each.twin_unit_id or 0),
            )
            for each, grade in top
        ],
        ranked_at=ranking and ranking.created_at,
        stale=(ranking.last_grade_id if ranking else 0) < last_grade_id(session, batch.question_id),
        job=JobOut.of(under_way[-1], gettext) if under_way else None,
    )


@router.post("/batches/{batch_id}/second-looks")
def ask_for_second_looks(body: SecondLooksIn, batch: LedBatch, session: Db) -> SecondLooksOut:
    """Put grades back into the queue, blind and for another person. The batch waits for them."""
    return SecondLooksOut(asked=second_looks.send(session, batch, body.count, body.grade_ids))


@router.delete("/batches/{batch_id}/second-opinions", status_code=204)
def call_off_second_opinions(batch: LedBatch, session: Db, differences: bool = False) -> None:
    """Go on without the second looks and double marks that wait. The first grades stand.

    With `differences`, they also stand where a second opinion differed.
    """
    lock_question(session, batch.question_id)
    opinions.call_off(session, batch, differences_too=differences)


@router.get("/batches/{batch_id}/referrals")
def list_referrals(batch: LedBatch, session: Db, paging: Paging) -> Page[Referral]:
    """The tasks that only a teacher can grade: passed answers, and differences between markers."""
    page = paging.page(session, referrals.referred(batch), lambda task: task)
    return Page(items=referrals.describe(session, batch, page.items), next_cursor=page.next_cursor)


def _explanations(_: Translate) -> dict[str, str]:
    return {
        "twin": _("A nearly identical answer got a different score."),
        "model": _("The model would score it differently."),
        "close": _("The model finds it a close call between two levels."),
        "quick": _("It was marked unusually quickly."),
        "slow": _("It took unusually long to mark."),
        "changes": _("The marker changed their mind while marking it."),
        "looks": _("The marker looked over the screen as on earlier slips."),
        "pattern": _("It resembles earlier slips."),
        "none": _("Nothing in particular speaks against it."),
    }
