import numpy as np
import pytest

from marutsuke.engine.likeness import most_alike, near_identical, vectors


def noise(count, seed=0):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("abcdefghijklmnop"), 5)) for _ in range(300)]
    return [" ".join(rng.choice(words, 8)) for _ in range(count)]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("the bill of rights", ["congress", "Bill of Rihgts", "the right to vote"]),
        ("水蒸気が冷やされたから", ["缶から水がもれた", "水蒸気が冷えたから。", "水蒸気がある"]),
    ],
)
def test_the_closest_text_comes_first(text, others):
    assert [match.row for match in most_alike(text, others, 2)] == [1, 2]


def test_width_case_and_spacing_make_no_difference():
    (match,) = most_alike("ＣＯ２  Gas", ["co2 gas", "xyz"], 5)
    assert match == (0, pytest.approx(1))


def test_blank_and_missing_texts_are_no_error():
    assert most_alike("word", [], 3) == near_identical(["one"]) == []
    rows = vectors(["", "a", "\ud800"])
    assert (rows * rows).sum(axis=1) == pytest.approx(1)


def test_a_copy_is_found_among_thousands():
    texts = noise(5000)
    assert most_alike(f"{texts[4321]} too", texts, 1)[0].row == 4321


def test_near_copies_are_paired_and_nothing_else():
    texts = noise(2500)
    pairs = near_identical(texts + [f"{text}s" for text in texts[:100]])
    assert {pair[:2] for pair in pairs} == {(row, 2500 + row) for row in range(100)}
