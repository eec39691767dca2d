"""A batch whose audit has just begun, and a look at what its graders cannot see."""

from sqlalchemy import select

from marutsuke.calibration.models import Freeze, Prediction
from marutsuke.exams.models import Unit
from marutsuke.questions.models import RubricVersion
from tests.support.classes import synthetic_class


class Auditing:
    def __init__(self, site, teacher, **settings):
        self.site, self.teacher = site, teacher
        self.students = synthetic_class("ja", 400)
        self.question = teacher.question(**self.students.question, target_rmse=0.3, **settings)
        self.batch = teacher.upload(self.question, self.students.answers(graded=150))
        self.path = f"/batches/{self.batch}"
        site.work()
        while self.status["state"] != "auditing":
            for task in teacher.claim(self.batch, 50):
                teacher.grade(task, self.students.truth[task["text"]])
            site.work()
        self.predicted = self.frozen()

    @property
    def status(self):
        return self.teacher.batch(self.batch)

    @property
    def bound(self):
        return self.status["proof"]["rmse_bound"]

    def frozen(self):
        """The model's scores by text, in the order in which they were frozen."""
        (rubric,) = self.site.rows(select(RubricVersion.rubric).filter_by(version=1))
        texts = {unit.id: unit.text for unit in self.site.rows(select(Unit))}
        rows = self.site.rows(select(Prediction).order_by(Prediction.id))
        return {texts[row.unit_id]: rubric.scores(row.decisions) for row in rows}

    def steps(self):
        """Each text that has left the undrawn, in order, and whether it was drawn."""
        (freeze,) = self.site.rows(select(Freeze))
        texts = list(self.predicted)
        return [(texts[at], drawn) for at, drawn in zip(freeze.taken, freeze.drawn, strict=True)]

    def undrawn(self):
        taken = dict(self.steps())
        return next(text for text in self.predicted if text not in taken)

    def opposite(self, text):
        """The scores that are furthest from the model's."""
        high = sum(self.predicted[text].values()) > self.question["max_points"] / 2
        return {item["key"]: 0 if high else item["max_points"] for item in self.question["items"]}

    def result(self, text):
        student = next(who for who, wrote in self.students.texts.items() if wrote.strip() == text)
        return self.teacher.results(self.batch)[student]

    def agree(self, tasks, grader=None):
        return [(grader or self.teacher).grade(t, self.predicted[t["text"]]) for t in tasks]

    def finish(self):
        """Grade the rest as the model would have, so that the audit is short."""
        return self.teacher.mark(self.batch, self.students.truth | self.predicted)
