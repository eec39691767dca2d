"""`marutsuke inspect`: what an upload would read from a file."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from marutsuke.sheets.answers import SheetAnswer
    from marutsuke.sheets.columns import SheetQuestion
    from marutsuke.sheets.table import Table

SHOWN_ANSWERS = 3
SHOWN_CHARACTERS = 60


def inspect(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file of answers.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every answer, as JSON.")] = False,
    encoding: Annotated[
        str | None, typer.Option(help="The text encoding, such as utf-8 or cp932.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet to read.")] = None,
    header_row: Annotated[
        int | None, typer.Option(min=0, help="The row that names the columns, or 0 for none.")
    ] = None,
) -> None:
    """Show the questions and answers that an upload would read from a file."""
    from marutsuke.sheets.answers import read_answers
    from marutsuke.sheets.columns import require_questions
    from marutsuke.sheets.table import read_file, read_table

    table = read_table(read_file(file), encoding=encoding, sheet=sheet, header_row=header_row)
    found = [(it, read_answers(table, it.columns)) for it in require_questions(table)]
    if as_json:
        questions = [_as_json(question, answers) for question, answers in found]
        typer.echo(json.dumps({"questions": questions}, ensure_ascii=False, indent=2))
        return
    typer.echo(_describe_table(table))
    for question, answers in found:
        typer.echo("\n" + _describe_question(table, question, answers))


def _as_json(question: "SheetQuestion", answers: "list[SheetAnswer]") -> dict[str, object]:
    return {
        "title": question.title,
        "answers": [{"external_id": it.external_id, "text": it.text} for it in answers],
    }


def _describe_table(table: "Table") -> str:
    source = f"Encoding: {table.encoding}"
    if table.sheet:
        source = f"Sheet: {table.sheet} (of {', '.join(table.sheets)})"
    header = f"row {table.header_row}" if table.header_row else "none"
    return f"{source}\nHeader: {header}\nRows: {table.rows[0].number} to {table.rows[-1].number}"


def _describe_question(
    table: "Table", question: "SheetQuestion", answers: "list[SheetAnswer]"
) -> str:
    from marutsuke.sheets.scores import shorten

    blank = sum(not answer.text.strip() for answer in answers)
    ids = " + ".join(table.headers[column] for column in question.columns.ids) or "row numbers"
    lines = [
        f"Question: {shorten(question.title, SHOWN_CHARACTERS)}",
        f"Answers: {len(answers):,} ({blank:,} blank), with ids from {shorten(ids)}",
    ]
    for answer in answers[:SHOWN_ANSWERS]:
        lines.append(f"  {shorten(answer.external_id)}  {shorten(answer.text, SHOWN_CHARACTERS)}")
    return "\n".join(lines)
