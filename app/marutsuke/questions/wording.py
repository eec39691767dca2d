"""Text rules in teachers' words."""

from collections.abc import Iterable
from typing import Literal

from marutsuke.fields import Reply
from marutsuke.questions.text_rules import RuleKind, TextRule
from marutsuke.web.language import Translate


class BrokenRule(Reply):
    kind: RuleKind
    penalty: float | Literal["zero"]
    label: str


def describe_rules(rules: Iterable[TextRule] | None, _: Translate = str) -> list[BrokenRule]:
    return [
        BrokenRule(kind=rule.kind, penalty=rule.penalty, label=rule_words(rule, _))
        for rule in rules or ()
    ]


def rule_words(rule: TextRule, _: Translate = str) -> str:
    """How an answer breaks the rule, and what that costs: "Over 40 characters: −1"."""
    if rule.penalty == "zero":
        return _("{fault}: 0 points").format(fault=_fault(rule, _))
    return _("{fault}: −{points}").format(fault=_fault(rule, _), points=f"{rule.penalty:g}")


def _fault(rule: TextRule, _: Translate) -> str:
    if rule.kind == "full_stop":
        return _("No final full stop")
    if rule.kind == "ending":
        endings = [_("“{ending}”").format(ending=ending) for ending in rule.endings]
        return _("Does not end in {endings}").format(endings=_(" or ").join(endings))
    limit = {
        "characters": _("{count} characters"),
        "letters": _("{count} characters, not counting punctuation"),
        "words": _("{count} words"),
    }[rule.count].format(count=rule.length)
    fault = _("Over {limit}") if rule.kind == "max_length" else _("Under {limit}")
    return fault.format(limit=limit)
