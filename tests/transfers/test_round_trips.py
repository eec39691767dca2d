"""Seeded properties: what goes in comes out, and what is damaged is refused."""

from contextlib import suppress
from itertools import chain

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from marutsuke.errors import InputError, TooLargeError
from marutsuke.sheets.answers import Reader
from marutsuke.sheets.questions import require_questions
from marutsuke.sheets.table import read_table
from tests.sheets.exports import CONTAINERS, SYSTEMS
from tests.support.uploads import exported, sent, upload_exam

TRICKY = st.sampled_from([*"=+@'\",;\t<>&　²髙①㎝😀", "\n", "_x000D_", "<br>", "0429", "1E5", "-1"])
PRINTABLE = st.characters(exclude_categories=("C", "Zl", "Zp"))
# Ids lose the spaces around them, an editor keeps no outer line breaks, and "-" is Moodle's blank.
IDS = st.builds(
    "{}{}{}".format,
    st.sampled_from("07sあ０"),
    st.text("09azあ０@.'-_ ", max_size=8),
    st.integers(0, 9),
)
TEXTS = (
    st.lists(TRICKY | PRINTABLE, min_size=1, max_size=8)
    .map(lambda parts: "".join(parts).strip("\n"))
    .filter(lambda text: text.strip() not in ("", "-", "'-"))
)
CLASSES = st.dictionaries(IDS, st.tuples(TEXTS, TEXTS), min_size=1, max_size=4)
LANGUAGES, FILE_KINDS = st.sampled_from(["en", "ja"]), st.sampled_from(list(CONTAINERS))


def seeded(examples):
    checks = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
    return settings(
        derandomize=True, deadline=None, max_examples=examples, suppress_health_check=checks
    )


def read(data):
    reader = Reader(read_table(data))
    return [
        {answer.external_id: answer.text for answer in reader.answers(question.columns)}
        for question in require_questions(reader.table)
    ]


@pytest.mark.parametrize("system", SYSTEMS)
@seeded(12)
@given(CLASSES, LANGUAGES, FILE_KINDS)
def test_any_ids_and_answers_are_read_as_written(system, answers, language, container):
    found = read(CONTAINERS[container](SYSTEMS[system](answers, language)))
    expected = [{who: texts[at] for who, texts in answers.items()} for at in (0, 1)]
    assert found == expected[: 1 if system == "moodle_worksheet" else 2]


@seeded(12)
@given(st.sampled_from(list(SYSTEMS)), CLASSES, LANGUAGES, FILE_KINDS)
def test_they_survive_upload_and_every_export(teacher, system, answers, language, container):
    rows = SYSTEMS[system](answers, language)
    exam = upload_exam(teacher, CONTAINERS[container](rows), max_points=2)
    batch = f"/batches/{exam['batches'][0]['id']}"
    texts = {who: first for who, (first, _) in answers.items()}

    book = teacher.send("GET", f"{batch}/export").content
    assert read(book) == [texts]
    for who, _, text, *_ in exported(teacher, batch)[1:]:
        assert text in (texts[who], f"'{texts[who]}")
    assert [row[0] for row in exported(teacher, f"/exams/{exam['id']}")[1:]] == list(answers)
    if system == "moodle_worksheet":
        cells = zip(chain(*exported(teacher, batch, "moodle_worksheet")), chain(*rows), strict=True)
        assert all(after in (before, f"'{before}") for after, before in cells)

    graded = [{"external_id": who, "text": it, "scores": {"score": 2}} for who, it in texts.items()]
    assert teacher.patch(f"{batch}/answers", answers=graded)["difference"]["changed"] == 0
    for who, row in zip(answers, exported(teacher, batch, "canvas_gradebook")[2:], strict=True):
        assert who in row[1:4]
    again = sent(teacher, "PATCH", f"{batch}/answers", book, columns={"ids": [0], "answer": 2})
    assert again["difference"]["unchanged"] == len(answers)


@pytest.mark.parametrize("container", CONTAINERS)
@seeded(40)
@given(st.sampled_from(list(SYSTEMS)), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=8))
def test_damaged_bytes_get_a_message_and_never_a_crash(container, system, place, lost, noise):
    whole = CONTAINERS[container](SYSTEMS[system]({"0429": ["冷える", "a,\nb"]}, "ja"))
    at = int(place * len(whole))
    for damaged in (whole[:at], whole[:at] + noise + whole[at + (lost or len(noise)) :]):
        with suppress(InputError, TooLargeError):
            found = read(damaged)
            # Text has no checksum, so there a changed answer is a file like any other.
            assert container in ("csv", "tsv") or found == read(whole)
