"""Scoring a few answers gives what scoring the whole batch does."""

import pytest

from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Batch
from marutsuke.exams.results import results_for, results_of
from marutsuke.exams.rule_checks import broken_in
from marutsuke.exams.units import units_for
from marutsuke.questions.models import Question, rubric_of
from tests.support.audits import Auditing

RULES = [{"kind": "full_stop", "penalty": 1}]


def sources_if_alike(site, batch_id):
    with site.database.transaction() as session:
        batch = session.get(Batch, batch_id)
        whole = results_of(load_ledger(session, batch))
        for start in range(3):
            some = whole[start::3]
            assert results_for(session, batch, answer_ids=[r.answer_id for r in some]) == some
        unit_id = whole[-1].unit_id
        members = [result for result in whole if result.unit_id == unit_id]
        assert results_for(session, batch, unit_ids=[unit_id]) == members
        return [result.source for result in whole]


@pytest.mark.both_databases
def test_a_few_results_are_those_of_the_whole_batch(site, teacher):
    audit = Auditing(site, teacher, rules=RULES)
    assert "model" not in sources_if_alike(site, audit.batch)

    audit.finish()
    late = [("blank", ""), ("absent", None), ("copy", audit.undrawn())]
    answers = [{"external_id": student, "text": text} for student, text in late]
    teacher.post(f"{audit.path}/answers", answers=answers)

    sources = sources_if_alike(site, audit.batch)
    assert "model" in sources
    assert sources[-3:] == ["rule", "rule", None]


def test_a_text_that_was_rolled_back_leaves_no_broken_rule_behind(site, teacher):
    question_id = teacher.question(rules=RULES)["id"]

    def broken_with(session, text):
        question = session.get(Question, question_id)
        units_for(session, question, [text])
        return broken_in(session, question, rubric_of(session, question))

    with site.database.transaction() as session:
        assert broken_with(session, "No stop")
        session.rollback()
    with site.database.transaction() as session:
        assert not broken_with(session, "A stop.")
