"""Encode one chunk of a batch, into the cache that every worker reads."""

from sqlalchemy import select

from marutsuke.db import find
from marutsuke.engine.models.encoder import embed
from marutsuke.engine.presets import default_encoder
from marutsuke.exams.models import Unit
from marutsuke.questions.models import Question
from marutsuke_workers.attempt import Attempt


def run(attempt: Attempt) -> None:
    job, settings = attempt.job, attempt.settings
    assert job.scorer is not None
    in_chunk = Unit.id.between(job.first_unit_id, job.last_unit_id)
    with attempt.transaction() as session:
        question = find(session, Question, job.question_id)
        query = select(Unit.text).filter_by(question_id=question.id).where(in_chunk)
        texts = session.scalars(query).all()
    encoder = settings.with_encoder(job.scorer).encoder or default_encoder(question.base_language)
    embed(texts, encoder, settings.runtime_for(question.id), attempt.report)
    with attempt.transaction() as session:
        attempt.finish(session)
