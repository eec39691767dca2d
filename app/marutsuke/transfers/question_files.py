"""Questions without their answers or grades: copied to another course, or kept as a file.

A question travels as the body that would create it, so it takes along whatever the API accepts.
"""

import codecs
from collections.abc import Sequence
from typing import Literal

from pydantic import Field, ValidationError
from sqlalchemy.orm import Session

from marutsuke.accounts.models import Course, User
from marutsuke.errors import InputError
from marutsuke.fields import Body, located
from marutsuke.questions import service
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.schemas import QuestionFields, QuestionIn

MOST_QUESTIONS = 500


class QuestionFile(Body):
    format: Literal["marutsuke-questions"]
    version: Literal[1]
    questions: list[QuestionFields] = Field(min_length=1, max_length=MOST_QUESTIONS)


def write_file(session: Session, questions: Sequence[Question]) -> bytes:
    _check_count(questions)
    fields = [_fields_of(session, question) for question in questions]
    file = QuestionFile(format="marutsuke-questions", version=1, questions=fields)
    return file.model_dump_json(indent=2).encode()


def import_file(session: Session, user: User, course: Course, data: bytes) -> list[Question]:
    """All of its questions, or none."""
    try:
        file = QuestionFile.model_validate_json(data.removeprefix(codecs.BOM_UTF8))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        if error["loc"][:1] != ("questions",):
            raise InputError("This is not a file of questions that marutsuke exported.") from None
        raise InputError(
            "{place}: {error}", place=".".join(map(str, error["loc"])), error=error["msg"]
        ) from None
    return [_create(session, user, course, fields) for fields in file.questions]


def copy(
    session: Session, user: User, course: Course, originals: Sequence[Question]
) -> list[Question]:
    _check_count(originals)
    copies = []
    for original in originals:
        fields = _fields_of(session, original).model_copy(update={"scorer": original.scorer.name})
        copies.append(_create(session, user, course, fields))
        copies[-1].scorer = original.scorer  # Even one that only an administrator may choose.
    return copies


def _check_count(questions: Sequence[Question]) -> None:
    if not 0 < len(questions) <= MOST_QUESTIONS:
        raise InputError("Choose between 1 and {count} questions.", count=MOST_QUESTIONS)


def _fields_of(session: Session, question: Question) -> QuestionFields:
    # Level ids tie grades to levels, and the grades stay behind.
    level_ids = {"items": {"__all__": {"levels": {"__all__": {"id"}}}}}
    described = service.describe(session, question).model_dump(exclude=level_ids)
    if not rubric_of(session, question).engine.is_sum:
        described["scope"] = "total"  # As it is in effect, whatever was once asked for.
    return QuestionFields.model_validate(described, extra="ignore")


def _create(session: Session, user: User, course: Course, fields: QuestionFields) -> Question:
    try:
        return service.create_question(
            session, user, QuestionIn(course_id=course.id, **dict(fields))
        )
    except InputError as error:
        raise located(fields.title, error) from None
