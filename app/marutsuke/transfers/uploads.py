"""An uploaded file as answers. Previews and imports read it here, and so in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Generic, TypeVar

from pydantic import ValidationError

from marutsuke.errors import InputError
from marutsuke.exams.difference import near_matches
from marutsuke.exams.schemas import AnswerIn
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.sheets.answers import Levels, Reader, SheetAnswer
from marutsuke.sheets.columns import Columns, check_columns
from marutsuke.sheets.grid import LONGEST_NAME
from marutsuke.sheets.headers import fold
from marutsuke.sheets.questions import SheetQuestion, describe_question, guess_questions
from marutsuke.sheets.roll import Student
from marutsuke.sheets.score_columns import guess_score_columns
from marutsuke.sheets.scores import shorten
from marutsuke.sheets.table import Table, read_table
from marutsuke.transfers.schemas import FileOptions, ReadingOptions

Options = TypeVar("Options", bound=FileOptions, covariant=True)
SHOWN_NEAR_IDS = 5


class NearIdsError(InputError):
    """The teacher has to say whether students who nearly match are the same."""


@dataclass(frozen=True)
class Upload(Generic[Options]):
    filename: str
    data: bytes
    options: Options

    @property
    def title(self) -> str:
        return self.options.title or shorten(PurePath(self.filename).stem, LONGEST_NAME)

    def table(self) -> Table:
        chosen = {name: getattr(self.options, name) for name in ReadingOptions.model_fields}
        return read_table(self.data, **{name: it for name, it in chosen.items() if it is not None})


class OpenFile:
    """`known` has the names, by id, of the students who are already where this file is going."""

    def __init__(self, upload: Upload[FileOptions], known: Mapping[str, str | None]) -> None:
        self.title, self.options, self.known = upload.title, upload.options, known
        self.table = upload.table()
        self.reader = Reader(self.table)

    @cached_property
    def questions(self) -> list[SheetQuestion]:
        return guess_questions(self.table, self.known)

    def question_at(self, columns: Columns) -> SheetQuestion:
        check_columns(self.table, columns)
        for guess in self.questions:
            if (guess.columns.answer, guess.columns.only) == (columns.answer, columns.only):
                return replace(guess, columns=columns)
        return describe_question(self.table, columns)

    def with_scores(self, columns: Columns, titles: Mapping[str, str]) -> Columns:
        """These columns, and the likely score column of each item, given as key and title."""
        alone = len({question.columns.answer for question in self.questions}) < 2
        return replace(columns, scores=guess_score_columns(self.table, columns, titles, alone))

    def answers(self, columns: Columns, levels: Levels) -> list[AnswerIn]:
        # An LMS fills score columns with placeholder zeros, so they count only once confirmed.
        if not self.options.confirm_scores:
            columns = replace(columns, scores={})
        renamed = self.renamed(columns)
        return [_validated(each, renamed) for each in self.reader.answers(columns, levels)]

    def renamed(self, columns: Columns) -> dict[str, str]:
        """The stored ids of the students whose ids a spreadsheet has changed."""
        if not self.known:
            return {}
        students = self.reader.roll(columns).students
        if self.options.near_ids != "same":
            self._check_names(students)
        if self.options.near_ids == "different":
            return {}
        matches = near_matches(dict.fromkeys(each.external_id for each in students), self.known)
        if matches and self.options.near_ids is None:
            pairs = [f"{new} ≈ {old}" for new, old in list(matches.items())[:SHOWN_NEAR_IDS]]
            raise NearIdsError(
                "Some ids in the file are nearly those of students who are already here: {pairs}. "
                "Say whether they are the same students.",
                pairs=", ".join(pairs),
            )
        return matches

    def _check_names(self, students: list[Student]) -> None:
        """Every class has a number 1. The second class's must not replace the first's."""
        for external_id, name, row in students:
            before = self.known.get(external_id)
            if name and before and name != before and fold(name) != fold(before):
                raise NearIdsError(
                    "Row {row}: the id “{id}” is {name} in this file, but {before} until now. "
                    "Say that they are the same student, or use ids that tell them apart, "
                    "such as the class with the number.",
                    row=row.number,
                    id=external_id,
                    name=name,
                    before=before,
                )


def levels_of(rubric: StoredRubric) -> Levels:
    return {item.key: item.signed_points for item in rubric.engine.items}


def titles_of(rubric: StoredRubric) -> dict[str, str]:
    return {item.key: item.title for item in rubric.items}


def _validated(answer: SheetAnswer, renamed: Mapping[str, str]) -> AnswerIn:
    try:
        return AnswerIn(
            external_id=renamed.get(answer.external_id, answer.external_id),
            text=answer.text,
            name=answer.name,
            scores=answer.scores or None,
            outside_scores=answer.outside,
        )
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise InputError(
            "Row {row}, {field}: {reason}",
            row=answer.row,
            field=error["loc"][0],
            reason=error["msg"],
        ) from None
