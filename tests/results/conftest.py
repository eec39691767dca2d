from dataclasses import dataclass

import pytest

ITEMS = [
    {"key": "light", "title": "Light", "max_points": 2, "aspect": "Knowledge"},
    {"key": "water", "title": "Water", "max_points": 1, "aspect": "Reasoning"},
]
SCORES = {
    "Leaves catch sunlight and roots draw water.": (2, 1),
    "Leaves catch sunlight.": (2, 0),
    "The plant eats the dark soil.": (0, 0),
    "The plant eats the dark earth.": (0, 0),
    "Somebody sings to it.": (0, 0),
}
BOTH, LIGHT, SOIL, EARTH, SONG = SCORES
PUPILS = [
    ("Aoki", BOTH),
    ("Baba", LIGHT),
    ("Chiba", SOIL),
    ("Doi", SOIL),
    ("Endo", EARTH),
    ("Fujii", SONG),
    ("山田\u3000花子", ""),
    ("Goto", None),
]


@dataclass
class Marked:
    """A small class, s0 to s7, that a marker has graded by hand."""

    teacher: object
    marker: object
    question: dict
    batch: int

    @property
    def course(self):
        return f"/courses/{self.question['course_id']}"

    @property
    def exam(self):
        return f"/exams/{self.teacher.batch(self.batch)['exam_id']}"

    def result(self, student):
        return self.teacher.results(self.batch)[student]

    def answer(self, student):
        return f"/answers/{self.result(student)['answer_id']}"

    def release(self):
        self.teacher.post(f"/batches/{self.batch}/release")


@pytest.fixture
def mark_class(site, teacher):
    def mark_class(by_teacher=False, **settings):
        question = teacher.question(ITEMS, target_rmse=None, **settings)
        marker = teacher if by_teacher else site.marker(teacher, question)
        batch = teacher.upload(question, [{"name": name, "text": text} for name, text in PUPILS])
        marker.mark(batch, {text: {"light": a, "water": b} for text, (a, b) in SCORES.items()})
        return Marked(teacher, marker, question, batch)

    return mark_class


@pytest.fixture
def marked(mark_class):
    return mark_class()


@pytest.fixture
def page(site):
    def page(person, path, status=200, **query):
        response = site.http.get(path, headers=person.headers, params=query or None)
        assert response.status_code == status, response.text
        return response.text

    return page
