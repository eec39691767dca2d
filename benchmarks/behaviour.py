"""Whether pointer behaviour tells more about errors than time alone does, on real logs.

They are not logs of grading. One is of two-way choices (Kieslich and Henninger 2017), the other
of reading with a pointer before a question (MoTR, Wilcox et al.). Nobody in them has 30 trials,
so the paper's protocol is run on everybody at once.

python -m benchmarks.behaviour DATA
"""

import argparse
import csv
import hashlib
import json
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.graded_sets import print_row
from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.rubric import Item, Rubric
from marutsuke.engine.scoring import Pool
from marutsuke.engine.slips.behaviour import Behaviour, Choice, Spot, symbols_by_item
from marutsuke.engine.slips.detectors import FOLDS, Case, cross_validate
from marutsuke.engine.slips.ranking import Grades, rank
from marutsuke.engine.slips.symbols import ngrams

SHORTEST_DWELL_MS = 100  # As on the grading screen.
MIDDLE = 100  # Pixels on either side of the centre line, where the word and the start button are.
Trial = dict[str, str]


def choosing(trial: Trial) -> Behaviour:
    """Each side of the screen stands for its option, and the middle for the text."""
    times, sides = np.array(json.loads(trial["t_ms"])), np.array(json.loads(trial["x"]))
    times, sides = times - times[0], np.sign(sides) * (abs(sides) > MIDDLE)
    spots = {0: Spot(), -1: Spot("choice", trial["left"]), 1: Spot("choice", trial["right"])}
    looks = []
    for side, samples in groupby(zip(sides, times, strict=True), key=lambda sample: sample[0]):
        during = [at for _, at in samples]
        if during[-1] - during[0] >= SHORTEST_DWELL_MS:
            looks.append((during[0], spots[side]))
    symbols = symbols_by_item(["choice"], [Choice(times[-1], "choice", trial["response"])], looks)
    return Behaviour(float(trial["time_ms"]) / 1000, symbols=[symbols["choice"]])


def reading(trial: Trial) -> Behaviour:
    """The log has totals by word and no order in time, so each word is a sequence of one."""
    columns = (json.loads(trial[f"word_{name}"]) for name in ("total_ms", "first_ms", "regression"))
    symbols = [
        ["back" if back else "again" if total > first else "read" if total else "skipped"]
        for total, first, back in zip(*columns, strict=True)
    ]
    return Behaviour(float(trial["time_ms"]) / 1000, symbols=symbols)


def held_out(behaviour: list[Behaviour], people: Ints, wrong: Bools) -> Floats:
    """The second-look ranking's chances over ten folds, with nothing to learn from the texts."""
    texts = [hashlib.sha256(bytes(row)).hexdigest() for row in range(len(wrong))]
    rubric, units = Rubric((Item("choice", (0, 1)),)), np.arange(len(wrong))
    levels = np.zeros((len(wrong), 1), int)
    grades = Grades(rubric, Pool(texts, "en"), units, levels, graders=people, behaviour=behaviour)
    chance = np.zeros(len(wrong))
    for _, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(units, wrong):
        known = np.where(np.isin(units, test), np.nan, wrong)
        chance[test] = rank(replace(grades, wrong=known)).chance[test]
    return chance


def gain_interval(first: Floats, second: Floats, people: Ints, wrong: Bools) -> str:
    """95% for the second AUC minus the first, by resampling people."""
    count, rng = people.max() + 1, np.random.default_rng(0)
    gains = [
        roc_auc_score(wrong, second, sample_weight=times[people])
        - roc_auc_score(wrong, first, sample_weight=times[people])
        for times in rng.multinomial(count, np.full(count, 1 / count), 400)
    ]
    return "{:+.3f} to {:+.3f}".format(*np.quantile(gains, [0.025, 0.975]))


def measure(trials: list[Trial], behaviour: list[Behaviour]) -> list[object]:
    wrong = np.array([trial["error"] == "1" for trial in trials])
    people = np.unique([trial["annotator"] for trial in trials], return_inverse=True)[1]
    timed = [Behaviour(each.seconds) for each in behaviour]
    chances = [held_out(known, people, wrong) for known in ([], timed, behaviour)]
    paper = cross_validate(
        [
            Case(bool(erred), each.seconds, {}, ngrams(*each.symbols))
            for erred, each in zip(wrong, behaviour, strict=True)
        ]
    )
    return [
        len(wrong),
        wrong.mean(),
        *(roc_auc_score(wrong, chance) for chance in chances),
        gain_interval(*chances[1:], people, wrong),
        *(paper[name].f for name in ("flag all", "time", "gaze", "ling-or-gaze")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds beh_mousetrap and beh_motr")
    folder = parser.parse_args().folder
    areas = ["AUC: person", "+ time", "+ pointer", "pointer's gain"]
    print_row(["log", "trials", "wrong", *areas, "F: flag all", "time", "gaze", "gaze, tuned"])
    for name, read in {"beh_mousetrap": choosing, "beh_motr": reading}.items():
        with (folder / name / "trials.csv").open(encoding="utf-8", newline="") as file:
            trials = list(csv.DictReader(file))
        print_row([name, *measure(trials, list(map(read, trials)))])


if __name__ == "__main__":
    main()
