"""A file as a whole exam: a batch for each of its questions."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import InputError, TooLargeError, UserError
from marutsuke.exams import service as exams
from marutsuke.exams.difference import names_in
from marutsuke.exams.models import Exam
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.schemas import QuestionIn
from marutsuke.questions.service import create_question, questions_in
from marutsuke.sheets.answers import Levels
from marutsuke.sheets.language import language_of
from marutsuke.sheets.layout import SAMPLE_ROWS
from marutsuke.sheets.questions import require_questions
from marutsuke.transfers.matching import Match, likely_question, match_questions
from marutsuke.transfers.previews import count_answers, describe_difference, describe_file, left_out
from marutsuke.transfers.quick_rubric import quick_item, quick_levels
from marutsuke.transfers.replies import (
    ExamPreview,
    Figures,
    QuestionPreview,
    StoredQuestion,
    UploadedExam,
)
from marutsuke.transfers.schemas import ExamOptions
from marutsuke.transfers.storing import put_question
from marutsuke.transfers.uploads import OpenFile, Upload, levels_of
from marutsuke.web.language import Translate

MOST_ANSWERS = 1_000_000
LONGEST_PROMPT = 50_000


class ExamFile(OpenFile):
    """For a new exam in the course, or for one that it has."""

    def __init__(
        self,
        session: Session,
        upload: Upload[ExamOptions],
        course_id: int,
        exam: Exam | None = None,
    ) -> None:
        batches = exams.batches_in(session, exam.id) if exam else []
        super().__init__(upload, names_in(session, batches))
        self._session, self._upload, self._course_id, self._exam = session, upload, course_id, exam
        self._existing = questions_in(session, course_id)
        self._matches = match_questions(session, self, upload.options, self._existing, batches)

    def preview(self, gettext: Translate) -> ExamPreview:
        problem, previews = None, []
        try:
            self._check()
        except UserError as error:
            problem = error
        for match in self._matches:
            figures = Figures()
            if not match.choice.skip:
                figures, error_found = self._count(match)
                problem = problem or error_found
            likely = likely_question(match.found, self._existing)
            previews.append(
                QuestionPreview(
                    **vars(figures), choice=match.choice, likely_question_id=likely and likely.id
                )
            )
        return ExamPreview(**describe_file(self, problem, gettext), questions=previews)

    def store(self, user: User, _: Translate) -> UploadedExam:
        session, options = self._session, self._upload.options
        self._check()
        taken = self._taken()
        joining = [match.question or self._create(user, match, _) for match in taken]
        fresh = [
            question for match, question in zip(taken, joining, strict=True) if not match.batch
        ]
        exam = self._exam
        if exam is None:
            exam, added = exams.create_exam(session, self.title, fresh, options.target_rmse)
        else:
            added = exams.add_questions(session, exam, fresh, options.target_rmse)
        new_batches, stored = iter(added), []
        for match in taken:
            batch = match.batch or next(new_batches)
            difference = put_question(session, user, self, match.found, batch)
            stored.append(
                StoredQuestion(
                    id=batch.id,
                    question_id=batch.question_id,
                    title=batch.question.title,
                    difference=describe_difference(session, batch, difference),
                )
            )
        skipped = [match.choice.title for match in self._matches if match not in taken]
        return UploadedExam(
            id=exam.id, title=exam.title, batches=stored, skipped=skipped, left_out=left_out(self)
        )

    def _taken(self) -> Sequence[Match]:
        """A random question that only left-out attempts drew has no answers, and gets no batch."""
        chosen = (match for match in self._matches if not match.choice.skip)
        return [it for it in chosen if it.batch or self.reader.asked(it.found.columns).students]

    def _check(self) -> None:
        self.table.check_one_sheet()
        if not self._matches:
            require_questions(self.table)
        taken = self._taken()
        if not taken:
            raise InputError("None of the file's questions is chosen. Say where each one goes.")
        if sum(len(self.reader.asked(it.found.columns).texts) for it in taken) > MOST_ANSWERS:
            raise TooLargeError(
                "One upload can hold {count} answers at most.", count=f"{MOST_ANSWERS:,}"
            )
        for question, uses in Counter(match.question for match in taken).items():
            if question and uses > 1:
                raise InputError("An exam can ask “{title}” only once.", title=question.title)
        if self.options.confirm_scores and not any(it.found.columns.scores for it in taken):
            raise InputError("No column of scores was found.")

    def _count(self, match: Match) -> tuple[Figures, UserError | None]:
        levels: Levels = {}
        problem = None
        try:
            if match.question:
                levels = levels_of(rubric_of(self._session, match.question))
            elif self.options.confirm_scores:
                levels = quick_levels(match.choice)
        except UserError as error:
            problem = error
        figures, found = count_answers(
            self._session, self, match.found.columns, levels, match.batch
        )
        return figures, problem or found

    def _create(self, user: User, match: Match, _: Translate) -> Question:
        found = match.found
        written = [text for text in self.reader.asked(found.columns).texts[:SAMPLE_ROWS] if text]
        body = QuestionIn(
            course_id=self._course_id,
            title=match.choice.title,
            prompt=found.prompt[:LONGEST_PROMPT],
            language=self._upload.options.language or language_of(written),
            reference_answers=[found.reference[:LONGEST_PROMPT]] if found.reference else [],
            items=[quick_item(match.choice, _("Score"))],
        )
        return create_question(self._session, user, body)
