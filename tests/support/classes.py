"""Synthetic classes of students, with the scores that their teacher would give."""

import csv
import io
from dataclasses import dataclass
from functools import cache

from marutsuke.demo.questions import english_question, japanese_question


@dataclass(frozen=True)
class Class:
    question: dict
    texts: dict
    """By student id."""
    truth: dict
    """Scores by trimmed text."""

    def answers(self, graded=0):
        """As the API takes them, the first few with their scores."""
        return [
            {"external_id": student, "text": text}
            | ({"scores": self.truth[text.strip()]} if index < graded else {})
            for index, (student, text) in enumerate(self.texts.items())
        ]

    def csv(self):
        file = io.StringIO()
        csv.writer(file).writerows([("id", "answer"), *self.texts.items()])
        return file.getvalue().encode()

    def total(self, student):
        return sum(self.truth[self.texts[student].strip()].values())

    def rmse(self, totals, maximum):
        squares = [(totals[student] - self.total(student)) ** 2 for student in self.texts]
        return (sum(squares) / len(squares)) ** 0.5 / maximum

    def check_export(self, rows):
        """Every answer is there once, as written, with the teacher's score or the model's."""
        assert [row["ID"] for row in rows] == list(self.texts)
        for row in rows:
            assert row["Answer"].removeprefix("'") == self.texts[row["ID"]].removeprefix("'")
            assert row["Source"] == "model" or float(row["Total"]) == self.total(row["ID"])
            assert row["Total"] != ""


@cache
def synthetic_class(language, count, seed=0):
    demo = {"ja": japanese_question, "en": english_question}[language](count, seed)
    return Class(
        question=demo.model_dump(include={"title", "prompt", "language", "items"})
        | {"reference_answers": demo.references},
        texts={answer.external_id: answer.text for answer in demo.answers},
        truth={answer.text.strip(): answer.scores for answer in demo.answers},
    )
