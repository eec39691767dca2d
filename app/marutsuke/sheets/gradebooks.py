"""Marks in the files that Moodle and Canvas import.

Both read an empty grade as an order to clear theirs, so a student with no total gets no row.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from marutsuke.errors import ConflictError
from marutsuke.sheets.export import Value, write_csv

ROW_NUMBER = "row"
"""The key that a student has if their file had no ids."""


class StudentTotal(NamedTuple):
    external_id: str
    name: str | None
    total: float
    keys: Mapping[str, str]
    """From the uploaded file, as `Format.keys` names them."""

    @property
    def email(self) -> str | None:
        """Microsoft Forms writes "anonymous" where it has none."""
        return next(
            (it for it in (self.keys.get("email", ""), self.external_id) if "@" in it), None
        )


def moodle_gradebook(title: str, students: Sequence[StudentTotal]) -> bytes:
    """One key for everybody: a single user whom Moodle does not know cancels the import."""
    for header, keys in (
        ("Email address", _own(each.email for each in students)),
        ("ID number", _own(map(_id_number, students))),
    ):
        if all(keys):
            rows = ([key, each.total] for key, each in zip(keys, students, strict=True))
            return write_csv([header, title], rows)
    raise ConflictError(
        "Moodle needs every student's email address, or every student's ID number. "
        "Upload the answers again from a file that has one of them.",
    )


def canvas_gradebook(title: str, maximum: float, students: Sequence[StudentTotal]) -> bytes:
    """Canvas looks for a student by each of the first four columns in turn."""
    headers = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
    rows: list[list[Value]] = [["Points Possible", None, None, None, None, maximum]]
    for each, email in zip(students, _own(each.email for each in students), strict=True):
        keys = each.keys
        sis_id = keys.get("sis_user_id") if "canvas_id" in keys else _id_number(each)
        who = [each.name, keys.get("canvas_id"), sis_id, email]
        if not any(who):
            raise ConflictError(
                "Canvas needs every student's name, id or email address. "
                "Upload the answers again from a file that has one of them."
            )
        rows.append([*who, keys.get("section"), each.total])
    return write_csv(headers, rows)


def _own(keys: Iterable[str | None]) -> list[str | None]:
    """Without those that students share, as when they answer from one account."""
    listed = list(keys)
    uses = Counter(listed)
    return [key if uses[key] == 1 else None for key in listed]


def _id_number(student: StudentTotal) -> str | None:
    """The school's number. Canvas's own id or a row number could be another student's."""
    keys, own = student.keys, student.external_id
    is_foreign = own in (student.email, keys.get("canvas_id"), keys.get(ROW_NUMBER))
    return keys.get("id_number") or keys.get("sis_user_id") or (None if is_foreign else own)
