"""`marutsuke inspect`: what an upload would read from a file."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from marutsuke.errors import InputError
from marutsuke.sheets.formats import FormatName

if TYPE_CHECKING:
    from marutsuke.sheets.answers import Asked, Reader
    from marutsuke.sheets.questions import SheetQuestion

SHOWN_ANSWERS = 3
SHOWN_CHARACTERS = 60
_REASONS = {
    "title": "above the header",
    "header": "repeats the header",
    "footer": "a total or a note below the table",
    "skipped": "skipped",
    "unfinished": "not handed in",
    "attempt": "another attempt counts, in row {kept}",
}


def inspect(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file, or a zipped CSV.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every answer, as JSON.")] = False,
    encoding: Annotated[
        str | None, typer.Option(help="The text encoding, such as utf-8 or cp932.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet to read.")] = None,
    header_row: Annotated[
        int | None, typer.Option(min=0, help="The row that names the columns, or 0 for none.")
    ] = None,
    format: Annotated[FormatName | None, typer.Option(help="The system that wrote it.")] = None,
    attempts: Annotated[
        Literal["first", "last"] | None, typer.Option(help="Which of a student's rows counts.")
    ] = None,
    skip_row: Annotated[list[int] | None, typer.Option(help="A row to leave out.")] = None,
    keep_row: Annotated[
        list[int] | None, typer.Option(help="A row that counts, though it would be left out.")
    ] = None,
) -> None:
    """Show the questions and answers that an upload would read from a file."""
    from marutsuke.sheets.answers import Reader
    from marutsuke.sheets.questions import require_questions
    from marutsuke.sheets.table import read_file, read_table

    table = read_table(
        read_file(file),
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
        format=format,
        attempts=attempts,
        skip_rows=frozenset(skip_row or ()),
        keep_rows=frozenset(keep_row or ()),
    )
    table.check_one_sheet()
    reader = Reader(table)
    found = [(question, reader.asked(question.columns)) for question in require_questions(table)]
    found = [(question, asked) for question, asked in found if asked.students]
    if not found:
        raise InputError("Nobody in the file has handed in an answer.")
    if as_json:
        questions = [_as_json(question, asked) for question, asked in found]
        typer.echo(json.dumps({"questions": questions}, ensure_ascii=False, indent=2))
    else:
        typer.echo(_describe_table(reader))
        for question, asked in found:
            typer.echo("\n" + _describe_question(reader, question, asked))
    for line in _omissions(reader):
        typer.echo(line, err=as_json)


def _as_json(question: "SheetQuestion", asked: "Asked") -> dict[str, object]:
    answers = zip(asked.students, asked.texts, strict=True)
    return {
        "title": question.title,
        "answers": [{"external_id": who.external_id, "text": text} for who, text in answers],
    }


def _describe_table(reader: "Reader") -> str:
    from marutsuke.sheets.scores import shorten

    table = reader.table
    lines = {
        "Format": table.format.name,
        "Encoding": table.encoding,
        "Sheet": table.sheet and shorten(f"{table.sheet} (of {', '.join(table.sheets)})", 200),
        "Header": f"row {table.header_row}" if table.header_row else "none",
        "Rows": f"{table.rows[0].number} to {table.rows[-1].number}",
        "Attempts": table.choices.attempts or (table.format.attempts and "last"),
    }
    return "\n".join(f"{name}: {value}" for name, value in lines.items() if value)


def _describe_question(reader: "Reader", question: "SheetQuestion", asked: "Asked") -> str:
    from marutsuke.sheets.scores import format_points, shorten

    blank = sum(text is not None and not text.strip() for text in asked.texts)
    ids = " + ".join(reader.table.headers[at] for at in question.columns.ids) or "row numbers"
    worth = f" (out of {format_points(question.max_points)})" if question.max_points else ""
    lines = [
        f"Question: {shorten(question.title, SHOWN_CHARACTERS)}{worth}",
        f"Answers: {len(asked.texts):,} ({blank:,} blank), with ids from {shorten(ids)}",
    ]
    for student, text in zip(asked.students, asked.texts[:SHOWN_ANSWERS], strict=False):
        shown = "(absent)" if text is None else shorten(text, SHOWN_CHARACTERS)
        lines.append(f"  {shorten(student.external_id)}  {shown}")
    return "\n".join(lines)


def _omissions(reader: "Reader") -> list[str]:
    return [
        f"Left out: row {it.row.number}, {_REASONS[it.reason].format(kept=it.kept)}: {it.start}"
        for it in reader.left_out
    ]
