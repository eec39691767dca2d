"""A batch's results as a table for people."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.exams import progress
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.results import Result, results_of
from marutsuke.questions.wording import rule_words
from marutsuke.sheets.export import Value
from marutsuke.web.language import Translate


def result_table(
    session: Session, batch: Batch, _: Translate
) -> tuple[list[str], list[list[Value]]]:
    ledger = load_ledger(session, batch)
    words = {
        "human": _("human"),
        "duplicate": _("duplicate"),
        "rule": _("rule"),
        "model": _("model"),
        "in_review": _("in_review"),
        "provisional": _("provisional"),
        "final": _("final"),
        "absent": _("absent"),
        "withdrawn": _("withdrawn"),
        "certified": _("certified"),
        "estimated": _("estimated"),
        None: None,
    }
    assurance = words[progress.describe(session, ledger).assurance]
    rubric, items = ledger.rubric, ledger.rubric.items
    headers = [_("ID"), _("Name"), _("Answer"), *(item.name for item in items), *rubric.aspects]
    headers += [*([_("Deducted for")] if rubric.rules else []), _("Total")]
    headers += [_("Source"), _("Status"), _("Confidence"), _("Assurance"), _("Comment")]
    answers = select(Answer.id, Answer.name, Answer.text).filter_by(batch_id=batch.id)
    written = {answer_id: (name, text) for answer_id, name, text in session.execute(answers)}
    rows: list[list[Value]] = [
        [
            result.external_id,
            *written[result.answer_id],
            *((result.scores or {}).get(item.key) for item in items),
            *(result.subtotals.get(aspect) for aspect in rubric.aspects),
            *([_faults(result, _)] if rubric.rules else []),
            result.total,
            words[result.source],
            words[result.status],
            result.confidence and round(result.confidence, 4),
            assurance,
            result.comment,
        ]
        for result in results_of(ledger)
    ]
    return headers, rows


def _faults(result: Result, _: Translate) -> str:
    return "; ".join(rule_words(rule, _) for rule in result.broken_rules)
