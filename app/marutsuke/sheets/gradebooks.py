"""Marks in the files that Moodle and Canvas import.

Both read an empty grade as an order to clear theirs, so a student with no total gets no row.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from marutsuke.errors import ConflictError
from marutsuke.sheets.export import Value, write_csv


class StudentTotal(NamedTuple):
    external_id: str
    name: str | None
    total: float
    keys: Mapping[str, str]
    """From the uploaded file, as `Format.keys` names them."""

    @property
    def email(self) -> str | None:
        return self.keys.get("email") or (self.external_id if "@" in self.external_id else None)


def moodle_gradebook(title: str, students: Sequence[StudentTotal]) -> bytes:
    """One key for everybody: a single user whom Moodle does not know cancels the import."""
    for header, keys in (
        ("Email address", [each.email for each in students]),
        ("ID number", [_id_number(each) for each in students]),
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
    for each in students:
        keys = each.keys
        sis_id = keys.get("sis_user_id") if "canvas_id" in keys else _id_number(each)
        rows.append(
            [each.name, keys.get("canvas_id"), sis_id, each.email, keys.get("section"), each.total]
        )
    return write_csv(headers, rows)


def _id_number(student: StudentTotal) -> str | None:
    """The school's number. Canvas's own id is none: it could be another student's."""
    keys, own = student.keys, student.external_id
    is_foreign = own in (student.email, keys.get("canvas_id"))
    return keys.get("id_number") or keys.get("sis_user_id") or (None if is_foreign else own)
