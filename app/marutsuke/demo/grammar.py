"""Writes synthetic answers from a bank of phrases, and knows what each one has earned.

A phrase is text with these marks in it:

    <rule>       a phrase of that rule
    {this|that}  one of the choices, which may be empty or hold further marks
    [item+2]     two points on that item
    3*           at the start: three times as likely as a phrase without it
"""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

START_RULE = "answer"
_WEIGHT = re.compile(r"(?:([\d.]+)\* ?)?(.*)", re.DOTALL)
_RULE_OR_INNERMOST_CHOICE = re.compile(r"<(\w+)>|\{([^{}]*)\}")
_POINTS = re.compile(r"\[(\w+)\+([\d.]+)\]")
_SENTENCE_START = re.compile(r"(?:^|(?<=\. ))[a-z]")


class Habit(BaseModel):
    """A slip or a way of writing that changes no item's points, as a regular expression."""

    chance: float
    find: str
    write: str
    typo: bool = False  # Whether a marker would count it as one.


class Grammar(BaseModel):
    rules: dict[str, list[str]]
    joins: dict[str, str] = {}  # Always applied, in order: they inflect the ends of clauses.
    habits: list[Habit] = []
    max_characters: int


class Writer:
    def __init__(self, grammar: Grammar, seed: int) -> None:
        self._grammar = grammar
        self._random = random.Random(seed)
        self._rules = {name: _weigh(phrases) for name, phrases in grammar.rules.items()}

    def write(self) -> tuple[str, Mapping[str, float], int]:
        """An answer within the length limit, the points that it earned, and its typos."""
        while True:
            marked = self._expand(f"<{START_RULE}>")
            text, typos = self._finish(_POINTS.sub("", marked))
            if len(text) <= self._grammar.max_characters:
                break
        points: defaultdict[str, float] = defaultdict(float)
        for item, earned in _POINTS.findall(marked):
            points[item] += float(earned)
        return text, dict(points), typos

    def _expand(self, text: str) -> str:
        replaced = 1
        while replaced:
            text, replaced = _RULE_OR_INNERMOST_CHOICE.subn(self._choose, text)
        return text

    def _choose(self, mark: re.Match[str]) -> str:
        rule, choices = mark.groups()
        if rule:
            return self._random.choices(*self._rules[rule])[0]
        return self._random.choice(choices.split("|"))

    def _finish(self, text: str) -> tuple[str, int]:
        for pattern, replacement in self._grammar.joins.items():
            text = re.sub(pattern, replacement, text)
        text = _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)
        typos = 0
        for habit in self._grammar.habits:
            if self._random.random() < habit.chance:
                text, count = re.subn(habit.find, habit.write, text)
                typos += count * habit.typo
        return text, typos


def _weigh(phrases: Sequence[str]) -> tuple[list[str], list[float]]:
    parts = [_WEIGHT.findall(phrase)[0] for phrase in phrases]
    return [text for _, text in parts], [float(weight or 1) for weight, _ in parts]
