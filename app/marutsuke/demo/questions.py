"""The demo's questions. A model wrote their passages and phrases, and a generator their answers."""

import tomllib
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from marutsuke.demo.grammar import Grammar, Writer

STUDENTS = 1600


class DemoLevel(BaseModel):
    points: float
    label: str


class DemoItem(BaseModel):
    key: str
    title: str
    description: str
    levels: list[DemoLevel]  # From fewest points to most.


class DemoAnswer(BaseModel):
    external_id: str
    text: str
    scores: dict[str, float]  # The true points on every item, by key.
    typos: int


class FullRubric(BaseModel):
    """What a real exam's rubric has besides, in the API's terms."""

    items: dict[str, dict[str, Any]] = {}  # By key: more fields for an item, or a deduction.
    rules: list[dict[str, Any]] = []


class DemoQuestion(BaseModel):
    title: str
    prompt: str
    language: str
    references: list[str]
    items: list[DemoItem]
    full_rubric: FullRubric
    answers: list[DemoAnswer]


def demo_questions() -> list[DemoQuestion]:
    return [japanese_question(), english_question()]


def japanese_question(count: int = STUDENTS, seed: int = 0) -> DemoQuestion:
    """A reading question with three items, one of them with partial credit."""
    return _generate("japanese.toml", count, seed)


def english_question(count: int = STUDENTS, seed: int = 0) -> DemoQuestion:
    """A science question with two items."""
    return _generate("english.toml", count, seed)


def _generate(file_name: str, count: int, seed: int) -> DemoQuestion:
    bank = tomllib.loads((files("marutsuke.demo") / file_name).read_text(encoding="utf-8"))
    question = DemoQuestion(**bank["question"], full_rubric=bank.get("full_rubric", {}), answers=[])
    writer = Writer(Grammar(**bank["grammar"]), seed)
    for number in range(1, count + 1):
        text, points, typos = writer.write()
        scores = {item.key: points.get(item.key, 0) for item in question.items}
        question.answers.append(
            DemoAnswer(external_id=f"S{number:04}", text=text, scores=scores, typos=typos)
        )
    return question
