"""A file in which every answer has its scores, for the commands that replay or study grading."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from marutsuke.errors import InputError
from marutsuke.sheets.answers import read_answers
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.headers import fold
from marutsuke.sheets.questions import require_questions
from marutsuke.sheets.score_columns import guess_score_columns
from marutsuke.sheets.table import Table, read_file, read_table

SINGLE_ITEM = "score"


@dataclass(frozen=True)
class GradedFile:
    ids: list[str]
    texts: list[str]
    keys: list[str]
    points: NDArray[np.float64]  # (answers, items), in the order of `keys`.
    outside: NDArray[np.float64] | None  # (answers, outside columns).


def read_graded(
    path: Path, item_columns: Sequence[str] = (), outside_columns: Sequence[str] = ()
) -> GradedFile:
    """Read one question's answers, with a score column or with the named column of each item."""
    table = read_table(read_file(path))
    columns = _only_question(table)
    scores = {name: _find(table, name) for name in item_columns} or _single_score(table, columns)
    outside = tuple(_find(table, name) for name in outside_columns)
    answers = read_answers(table, replace(columns, scores=scores, outside=outside))

    def matrix(wanted: Mapping[str, int], values: list[dict[str, float]]) -> NDArray[np.float64]:
        for answer, found in zip(answers, values, strict=True):
            for key, column in wanted.items():
                if key not in found:
                    raise InputError(
                        "Row {row}, column “{column}”: the score is missing. "
                        "This command needs one for every answer.",
                        row=answer.row,
                        column=table.headers[column],
                    )
        return np.array([[found[key] for key in wanted] for found in values])

    by_header = {table.headers[column]: column for column in outside}
    return GradedFile(
        ids=[answer.external_id for answer in answers],
        texts=[answer.text or "" for answer in answers],
        keys=list(scores),
        points=matrix(scores, [answer.scores for answer in answers]),
        outside=matrix(by_header, [answer.outside for answer in answers]) if outside else None,
    )


def _only_question(table: Table) -> Columns:
    questions = require_questions(table)
    if len(questions) > 1:
        raise InputError(
            "The file holds several questions ({titles}). Give a file with one, "
            "its answers in a column named “answer”.",
            titles=", ".join(question.title for question in questions),
        )
    return questions[0].columns


def _single_score(table: Table, columns: Columns) -> dict[str, int]:
    guess = guess_score_columns(table, columns, {SINGLE_ITEM: SINGLE_ITEM})
    return guess or {SINGLE_ITEM: _find(table, SINGLE_ITEM)}


def _find(table: Table, name: str) -> int:
    if name in table.headers:
        return table.headers.index(name)
    for column, header in enumerate(table.headers):
        if fold(header) == fold(name):
            return column
    raise InputError(
        "The file has no column “{column}”. Its columns are: {columns}.",
        column=name,
        columns=", ".join(table.headers),
    )
