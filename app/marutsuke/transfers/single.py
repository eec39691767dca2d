"""A file as one question's answers."""

from sqlalchemy.orm import Session

from marutsuke.errors import InputError, UserError
from marutsuke.exams.difference import names_in
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import BatchIn
from marutsuke.questions.models import Question, rubric_of
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.questions import SheetQuestion, require_questions
from marutsuke.transfers.previews import count_answers, describe_file
from marutsuke.transfers.replies import Preview
from marutsuke.transfers.schemas import ColumnsIn, UploadOptions
from marutsuke.transfers.storing import labels_of
from marutsuke.transfers.uploads import OpenFile, Upload, levels_of, titles_of
from marutsuke.web.language import Translate


class QuestionFile(OpenFile):
    """For a new batch of the question, or for one that it has."""

    def __init__(
        self,
        session: Session,
        upload: Upload[UploadOptions],
        question: Question,
        batch: Batch | None = None,
    ) -> None:
        super().__init__(upload, names_in(session, [batch]) if batch else {})
        self.batch, self.rubric = batch, rubric_of(session, question)
        self._given = upload.options.columns and upload.options.columns.plain()
        self._labels = labels_of(session, [batch] if batch else [])

    def chosen(self) -> SheetQuestion:
        self.table.check_one_sheet()
        columns = self._given or self._scored(self._only_question())
        question = self.question_at(columns)
        if self.options.confirm_scores and not columns.scores:
            raise InputError(
                "No column of scores was found. Head each with its item's key: {keys}.",
                keys=", ".join(item.key for item in self.rubric.items),
            )
        if not self.reader.asked(columns).students:
            raise InputError("No row of the file belongs to the chosen question.")
        return question

    def read(self) -> tuple[SheetQuestion, BatchIn]:
        found, options = self.chosen(), self.options
        return found, BatchIn(
            title=self.title,
            target_rmse=options.target_rmse,
            random_sample=options.random_sample,
            answers=self.answers(found.columns, levels_of(self.rubric)),
        )

    def preview(self, session: Session, gettext: Translate) -> Preview:
        guesses = {question.title: self._scored(question) for question in self.questions}
        likely = [self._scored(question) for question in self._likely()]
        columns = self._given or next(iter(likely), Columns(ids=(), answer=0))
        figures, problem = count_answers(session, self, columns, levels_of(self.rubric), self.batch)
        if not (problem or figures.answers):
            problem = InputError("No row of the file belongs to the chosen question.")
        try:
            self.table.check_one_sheet()
        except UserError as error:
            problem = error
        return Preview(
            **describe_file(self, problem, gettext, columns),
            **vars(figures),
            columns=ColumnsIn.of(columns),
            questions={title: ColumnsIn.of(guess) for title, guess in guesses.items()},
        )

    def _likely(self) -> list[SheetQuestion]:
        return [each for each in self.questions if each.label in self._labels] or self.questions

    def _only_question(self) -> SheetQuestion:
        first, *others = self._likely() or require_questions(self.table)
        if others:
            raise InputError(
                "The file holds several questions: {titles}. Say which to read in “columns”.",
                titles=", ".join(question.title for question in (first, *others)),
            )
        return first

    def _scored(self, question: SheetQuestion) -> Columns:
        return self.with_scores(question.columns, titles_of(self.rubric))
