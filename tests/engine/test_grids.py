import numpy as np
import pytest

from marutsuke.engine.differences import differences
from marutsuke.engine.grids import next_grid
from marutsuke.engine.highlights import pieces

OPENINGS = ["I think that", "it is because", "the reason is that", "maybe", "we saw how", "well"]
RIGHT = [f"{start} the water {end}" for start in OPENINGS for end in ("boils", "boils away")]
WRONG = [text.replace("boils", "leaks") for text in RIGHT]


def grid_of(waiting, graded=(), levels=()):
    levels = np.array(levels, int).reshape(len(graded), -1) if graded else np.empty((0, 1), int)
    return [waiting[row] for row in next_grid(waiting, graded, levels, "en")]


def test_without_grades_a_grid_holds_the_twelve_most_alike():
    assert set(grid_of(["magnets", *RIGHT, "no idea"])) == set(RIGHT)


def test_grades_teach_which_word_decides():
    graded = ["so the water boils", "so the water leaks"]
    assert set(grid_of(RIGHT + WRONG, graded, [1, 0])) in (set(RIGHT), set(WRONG))
    assert set(grid_of(RIGHT + WRONG)) not in (set(RIGHT), set(WRONG))


def test_with_many_possible_grades_a_grid_is_not_filled_up_with_guesses():
    graded = ["the water boils", "the water leaks", "heat rises"]
    waiting = ["the water boils away", "the water boils off", "magnets", "no idea"]
    assert set(grid_of(waiting, graded, [[1, 1], [0, 0], [0, 1]])) == set(waiting[:2])
    assert grid_of(["magnets"], graded, [[1, 1], [0, 0], [0, 1]]) == ["magnets"]


@pytest.mark.parametrize(
    ("text", "other", "language", "expected"),
    [
        ("They have LESS people", "they have more people", "en", "They have [LESS] people"),
        ("it is true", "it is not true", "en", "it is[] true"),
        ("x = -3", "x = 3", "en", "x = [-]3"),
        ("legislature", "legislative", "en", "[legislature]"),
        ("🙂 ＣＯ２ gas", "co2", "en", "[🙂] ＣＯ２ [gas]"),
        ("温度が下がるから。", "温度が上がるから。", "ja", "温度が[下がる]から。"),
        ("雨が降るから", "風が吹くから", "ja", "[雨が降る]から"),
    ],
)
def test_differences_are_marked_in_the_text_as_written(text, other, language, expected):
    cut = pieces(text, differences(text, other, language))
    assert "".join(f"[{each}]" if at % 2 else each for at, each in enumerate(cut)) == expected


def test_very_long_texts_are_left_unmarked():
    assert differences("a " * 10_000, "a b " * 5000, "en") == []
