import numpy as np
import pytest

from marutsuke.results.insights import distribution
from tests.results.conftest import EARTH, LIGHT, SOIL, SONG


def test_a_small_class_without_a_model_gets_every_figure(mark_class, page):
    marked = mark_class(rules=[{"kind": "max_length", "length": 40, "penalty": 1}])
    insights = marked.teacher.get(f"/batches/{marked.batch}/insights")
    assert (insights["scored"], insights["judged"], insights["blank"]) == (7, 6, 1)
    assert (insights["mean"], insights["median"]) == (pytest.approx(4 / 7), 0)
    assert [bar["count"] for bar in insights["distribution"]] == [5, 0, 2, 0]
    earned = [[level["count"] for level in item["levels"]] for item in insights["items"]]
    assert earned == [[4, 0, 2], [5, 1]]
    means = {aspect["name"]: aspect["mean"] for aspect in insights["aspects"]}
    assert means == pytest.approx({"Knowledge": 4 / 7, "Reasoning": 1 / 7})
    assert [each["count"] for each in insights["broken_rules"]] == [1]

    neither, no_water = insights["wrong_kinds"]
    assert ([miss["key"] for miss in neither["misses"]], neither["count"]) == (
        ["light", "water"],
        4,
    )
    eats, sings = neither["examples"]
    assert eats["text"] in (SOIL, EARTH)
    assert (eats["count"], sings["text"], sings["count"]) == (3, SONG, 1)
    assert [each["text"] for each in no_water["examples"]] == [LIGHT]
    html = page(marked.teacher, f"/batches/{marked.batch}/insights")
    assert "3 answers read like this" in html
    assert "Over 40 characters" in html


def test_a_batch_with_no_marks_has_no_figures(teacher, page):
    batch = teacher.upload(teacher.question(), ["a", "b"])
    assert teacher.get(f"/batches/{batch}/insights")["mean"] is None
    assert "Once some answers are marked" in page(teacher, f"/batches/{batch}/insights")


@pytest.mark.parametrize(("maximum", "step"), [(1, 1), (0.5, 0.5), (3, 0.1), (30, 1), (100, 0.5)])
def test_each_total_falls_in_exactly_one_of_a_few_bars(maximum, step):
    totals = np.random.default_rng(0).integers(0, maximum / step + 1, 500) * step
    bars = distribution(totals, maximum)
    assert len(bars) <= 21
    assert sum(bar.count for bar in bars) == 500
    for bar in bars:
        assert bar.count == ((bar.low <= totals) & (totals <= bar.high)).sum()
