"""Which columns hold a question's ids, answers and scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from marutsuke.errors import InputError
from marutsuke.sheets.table import Table


@dataclass(frozen=True)
class Columns:
    """Positions in a table's rows, from 0: headers can repeat."""

    ids: tuple[int, ...]  # Several, such as 年, 組 and 番号, are joined by "-". Empty: row numbers.
    answer: int
    name: int | None = None
    scores: Mapping[str, int] = field(default_factory=dict)  # By item key.
    outside: tuple[int, ...] = ()  # Another grader's numbers.
    only: tuple[int, str] | None = None  # Keeps the rows that have this value in this column.
    also: tuple[tuple[int, int], ...] = ()
    """Where else a random question turns up: a column for `only`'s value, and one of answers."""


def check_columns(table: Table, columns: Columns) -> None:
    # One use each: a score that is also an outside score would teach the model the answer key.
    exclusive = [*columns.ids, columns.answer, *columns.scores.values(), *columns.outside]
    name = [] if columns.name is None else [columns.name]
    elsewhere = [at for place in columns.also for at in place]
    check_positions(table, [*exclusive, *name, *(columns.only or ())[:1], *elsewhere])
    for column, uses in Counter(exclusive).items():
        if uses > 1:
            raise InputError(
                "Column “{column}” is chosen for two purposes.", column=table.headers[column]
            )
    for header, uses in Counter(table.headers[column] for column in columns.outside).items():
        if uses > 1:
            raise InputError(
                "Two columns of outside scores are named “{column}”. Rename one.", column=header
            )


def check_positions(table: Table, positions: Sequence[int]) -> None:
    for position in positions:
        if position not in range(len(table.headers)):
            raise InputError(
                "There is no column {column}: the sheet has {count}.",
                column=position + 1,
                count=len(table.headers),
            )
