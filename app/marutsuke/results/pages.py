from functools import partial
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import func, select

from marutsuke.accounts.models import User
from marutsuke.calibration.store import ModelStore
from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import AnswerBatch, LedBatch
from marutsuke.exams.models import Answer
from marutsuke.fields import LARGEST_ID
from marutsuke.questions.models import rubric_of
from marutsuke.questions.wording import describe_rules, rule_words
from marutsuke.results.columns import columns_of, results_now, scores_shown
from marutsuke.results.corrections import count_identical, open_appeal_on
from marutsuke.results.highlights import explain
from marutsuke.results.history import history, label_of
from marutsuke.results.insights import insights_of
from marutsuke.results.models import Appeal
from marutsuke.results.search import Filtering, all_matching
from marutsuke.web.dependencies import Db, PathId, SiteSettings
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()
PAGE_SIZE = 100


@router.get("/batches/{batch_id}/results")
def results(
    request: Request,
    batch: LedBatch,
    session: Db,
    filters: Filtering,
    page: Annotated[int, Query(ge=1, le=LARGEST_ID)] = 1,
) -> Response:
    rows = columns_of(session, batch)
    found = all_matching(session, batch, rows, filters)
    answer_ids = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE].tolist()
    answers = session.scalars(select(Answer).where(Answer.id.in_(answer_ids)))
    graders = select(User).where(User.id.in_(np.unique(rows["grader_id"]).tolist()))
    appeals = select(func.count()).select_from(Appeal).filter_by(batch_id=batch.id, status="open")
    return render(
        request,
        "results/results.html",
        question=batch.question,
        batch=progress.status(session, batch),
        items=rubric_of(session, batch.question, batch.rubric_version).items,
        results=results_now(session, batch, answer_ids),
        answers={answer.id: answer for answer in answers},
        graders={user.id: user.label for user in session.scalars(graders.order_by(User.id))},
        conflicts=int(rows["conflict"].sum()),
        appeals=session.scalar(appeals),
        filters=filters,
        found=len(found),
        page=page,
        pages=max(-(-len(found) // PAGE_SIZE), 1),
    )


@router.get("/batches/{batch_id}/insights")
def insights(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    return render(
        request,
        "results/insights.html",
        question=batch.question,
        batch=progress.status(session, batch),
        insights=insights_of(session, batch),
        rule_words=partial(rule_words, _=gettext),
    )


@router.get("/answers/{answer_id}")
def one_answer(
    request: Request,
    answer_id: PathId,
    batch: AnswerBatch,
    session: Db,
    settings: SiteSettings,
    gettext: Gettext,
) -> Response:
    answer = find(session, Answer, answer_id)
    (result,) = results_now(session, batch, [answer.id])
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    highlights = []
    # Until the batch is finished or its audit is over, the model's opinion could sway people.
    over = progress.status(session, batch).assurance or scores_shown(session, batch)
    if over and result.source and answer.unit_id and answer.text:
        accepted = result.decisions if result.source == "model" else None
        store = ModelStore(settings)
        highlights = explain(session, store, batch, answer.unit_id, answer.text, accepted)
    return render(
        request,
        "results/answer.html",
        batch=batch,
        question=batch.question,
        rubric=rubric,
        answer=answer,
        result=result,
        grader=label_of(session, result.grader_id),
        rules=describe_rules(rubric.broken_by(answer.text), gettext),
        rule_words=partial(rule_words, _=gettext),
        highlights={each.key: each for each in highlights},
        identical=count_identical(session, batch, answer),
        appeal=open_appeal_on(session, answer),
        history=history(session, batch, answer),
    )
