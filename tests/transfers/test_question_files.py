"""Questions travel between courses and in files, with all that the API knows about them."""

import codecs
import json

import pytest

from marutsuke.questions.schemas import QuestionFields, QuestionOut

QUESTION = {
    "title": "問一",
    "prompt": "理由を書きなさい。",
    "language": "ja",
    "reference_answers": ["雨が降ったから。"],
    "items": [
        {"key": "a", "aspect": "知識", "levels": [{"points": 0, "label": "なし"}, 1.5, 3]},
        {"key": "b", "title": "B", "description": "…", "max_points": 2, "requires": ["a"]},
        {"key": "typo", "deduction": 0.5, "per_occurrence": True, "max_deduction": 1},
    ],
    "rules": [
        {"kind": "max_length", "length": 40, "count": "letters", "penalty": "zero"},
        {"kind": "ending", "endings": ["から"], "penalty": 1},
    ],
    "cap": 4,
    "floor": 0.5,
    "target_rmse": None,
    "audit": False,
    "scorer": {"name": "kernel", "encoder": "none", "seed": 3},
}


@pytest.fixture
def original(teacher):
    return teacher.question(**QUESTION)


@pytest.fixture
def course(teacher):
    return teacher.post("/courses", name="Next term")["id"]


def content(question):
    return {name: value for name, value in question.items() if name not in ("id", "course_id")}


def send(teacher, course, data):
    return teacher.send("POST", f"/courses/{course}/question-file", files={"file": ("q", data)})


def test_every_field_that_makes_a_question_can_be_read_back():
    assert QuestionFields.model_fields.keys() <= QuestionOut.model_fields.keys()


def test_a_copy_is_the_same_question_without_its_grades(teacher, original, course):
    teacher.upload(original, [{"text": "雨だから", "scores": {"a": 3, "b": 2, "typo": 0}}])

    (copy,) = teacher.post("/question-copies", course_id=course, question_ids=[original["id"]])[
        "questions"
    ]

    assert (copy["course_id"], content(copy)) == (course, content(original))
    assert teacher.totals(teacher.upload(copy, ["雨だから"])) == [None]


def test_a_file_gives_back_the_same_questions(teacher, original, course):
    other = teacher.question(course_id=original["course_id"], scope="item")
    path = f"/courses/{original['course_id']}/question-file"
    file = teacher.send("GET", path).content

    added = send(teacher, course, codecs.BOM_UTF8 + file).json()["questions"]

    assert "理由を書きなさい".encode() in file
    assert list(map(content, added)) == [content(original), content(other)]
    assert len(teacher.get(path, question_id=other["id"])["questions"]) == 1
    teacher.refused(404, "GET", f"{path}?question_id={added[0]['id']}")


def test_only_a_teacher_of_both_courses_can_copy(site, teacher, original, course):
    stranger = site.person("teacher")
    theirs = stranger.post("/courses", name="Theirs")["id"]
    ids = [original["id"]]

    stranger.refused(404, "POST", "/question-copies", course_id=theirs, question_ids=ids)
    teacher.refused(404, "POST", "/question-copies", course_id=theirs, question_ids=ids)
    teacher.refused(422, "POST", "/question-copies", course_id=course, question_ids=[])


def file_of(*questions):
    return json.dumps({"format": "marutsuke-questions", "version": 1, "questions": questions})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("id,answer\n1,a", "not a file of questions"),
        ("[" * 100_000, "not a file of questions"),
        (file_of(QUESTION, QUESTION | {"colour": "red"}), "questions.1.colour"),
        (file_of(QUESTION, {"title": "問二", "items": [{"key": "a"}]}), "問二"),
    ],
    ids=["a table", "nested", "unknown field", "no points"],
)
def test_a_bad_file_adds_nothing(teacher, course, data, cause):
    assert cause in send(teacher, course, data.encode()).json()["detail"]
    assert teacher.get(f"/courses/{course}/questions") == []
