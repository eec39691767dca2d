"""Putting one of a file's questions into a batch, with what later uploads and exports need."""

from collections.abc import Collection

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import InputError
from marutsuke.exams import intake
from marutsuke.exams.difference import Difference, answer_ids, students_in
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import AnswerIn
from marutsuke.exams.units import MOST_LOOKED_UP
from marutsuke.questions.models import rubric_of
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.formats import find_column
from marutsuke.sheets.gradebooks import ROW_NUMBER
from marutsuke.sheets.questions import SheetQuestion
from marutsuke.transfers.models import FileQuestion, Origin
from marutsuke.transfers.uploads import OpenFile, levels_of


def answers_for(session: Session, file: OpenFile, columns: Columns, batch: Batch) -> list[AnswerIn]:
    """The file's answers, and an absence for whoever drew other questions in a later attempt."""
    answers = file.answers(columns, levels_of(rubric_of(session, batch.question)))
    students = file.reader.roll(columns).students
    if len(answers) == len(students) or not file.known:
        return answers
    renamed = file.renamed(columns)
    stored = students_in(session, batch) - {answer.external_id for answer in answers}
    present = (renamed.get(each.external_id, each.external_id) for each in students)
    return answers + [AnswerIn(external_id=who, text=None) for who in present if who in stored]


def put_question(
    session: Session, user: User, file: OpenFile, question: SheetQuestion, batch: Batch
) -> Difference:
    answers = answers_for(session, file, question.columns, batch)
    difference = intake.put_answers(session, user, batch, answers, file.options.random_sample)
    check_matched(question.columns, difference)
    remember(session, file, question, batch)
    return difference


def check_matched(columns: Columns, difference: Difference) -> None:
    """Without ids, another text in a row is more likely another student than a correction."""
    if difference.changed and not columns.ids:
        raise InputError(
            "Row {row} differs from before, and the file has no ids to tell whose it is. "
            "Choose an id column, or keep the earlier rows where they were.",
            row=difference.changed[0][0].external_id,
        )


def remember(session: Session, file: OpenFile, question: SheetQuestion, batch: Batch) -> None:
    """Keep what the question is called in the file, and what the LMS knows its students by."""
    session.execute(delete(FileQuestion).filter_by(batch_id=batch.id))
    session.add(FileQuestion(batch_id=batch.id, label=question.label))
    origins = _origins(file, question.columns)
    if not origins:
        return
    ids = answer_ids(session, batch, origins)
    rows = [origin | {"answer_id": ids[who]} for who, origin in origins.items() if who in ids]
    for start in range(0, len(rows) if file.known else 0, MOST_LOOKED_UP):
        earlier = [row["answer_id"] for row in rows[start : start + MOST_LOOKED_UP]]
        session.execute(delete(Origin).where(Origin.answer_id.in_(earlier)))
    if rows:
        session.connection().execute(insert(Origin), rows)


def labels_of(session: Session, batches: Collection[Batch]) -> dict[str, Batch]:
    """Each batch by what its question was called in its file, or else by the question's title."""
    query = select(FileQuestion.batch_id, FileQuestion.label)
    query = query.where(FileQuestion.batch_id.in_([batch.id for batch in batches]))
    labels = dict(session.execute(query).all())
    return {labels.get(batch.id, batch.question.title): batch for batch in batches}


def _origins(file: OpenFile, columns: Columns) -> dict[str, dict[str, object]]:
    table = file.table
    found = {key: find_column(table.headers, it) for key, it in table.format.keys.items()}
    keys = {key: column for key, column in found.items() if column is not None}
    goes_back = table.format.name == "moodle_worksheet"
    renamed = file.renamed(columns)
    return {
        renamed.get(student, student): {
            "keys": {key: text for key, at in keys.items() if (text := row.cells[at].strip())}
            | ({ROW_NUMBER: student} if not columns.ids else {}),
            "worksheet": [table.headers, row.cells] if goes_back else None,
        }
        for student, _, row in file.reader.roll(columns).students
        if keys or goes_back or not columns.ids
    }
