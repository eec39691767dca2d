"""Exams of several questions, made through the same services as an upload."""

from marutsuke.accounts.models import User
from marutsuke.calibration.store import ModelStore
from marutsuke.exams.intake import add_answers
from marutsuke.exams.schemas import BatchIn
from marutsuke.exams.service import create_exam
from marutsuke.questions.models import Question


def set_exam(site, teacher, *papers):
    """Each paper is a question's fields and its answers: whole records, or texts by student."""
    course = teacher.post("/courses", name="Course")["id"]
    ids = [teacher.question(**fields, course_id=course)["id"] for fields, _ in papers]
    with site.database.transaction() as session:
        exam, batches = create_exam(session, "Finals", [session.get(Question, id) for id in ids])
        for batch, (_, answers) in zip(batches, papers, strict=True):
            if isinstance(answers, dict):
                answers = [{"external_id": who, "text": text} for who, text in answers.items()]
            user = session.get(User, teacher.id)
            add_answers(session, ModelStore(site.settings), user, batch, BatchIn(answers=answers))
        return f"/exams/{exam.id}", [batch.id for batch in batches]
