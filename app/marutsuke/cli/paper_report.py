"""The paper's Tables 1 to 3, as Markdown, JSON and a chart."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from rich.cells import cell_len, set_cell_size

from marutsuke.engine.arrays import Floats
from marutsuke.engine.protocol import METHODS, TARGETS, Outcomes
from marutsuke.engine.scoring import ConfidenceName

_LABELS: Mapping[ConfidenceName, str] = {"posterior": "Post.", "trust": "Trust.", "variance": "GP"}
_Curve = Literal["filtered_rmse", "coverage"]
_CURVES: tuple[_Curve, ...] = ("filtered_rmse", "coverage")


@dataclass(frozen=True)
class Report:
    names: Sequence[str]
    questions: Sequence[Outcomes]

    def as_dict(self) -> dict[str, object]:
        def summary(method: ConfidenceName, curve: _Curve) -> dict[str, list[float]]:
            mean, deviation = self._over_questions(method, curve)
            return {"mean": mean.tolist(), "deviation": deviation.tolist()}

        return {
            "targets": TARGETS,
            "summary": {m: {curve: summary(m, curve) for curve in _CURVES} for m in METHODS},
            "questions": [
                {"name": name, **{method: asdict(outcomes[method]) for method in METHODS}}
                for name, outcomes in zip(self.names, self.questions, strict=True)
            ],
        }

    def as_text(self) -> str:
        return "\n\n".join(
            [
                "Table 1. Test RMSE and coverage after filtering, ± the deviation over questions",
                self._filtering_table(),
                "Table 2. QWK",
                self._accuracy_table("qwk"),
                "Table 3. RMSE",
                self._accuracy_table("rmse"),
            ]
        )

    def draw(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(8, 3.2), layout="constrained")
        error, coverage = figure.subplots(1, 2)
        error.plot(TARGETS, TARGETS, ":", color="grey", label="Target")
        for method, marker in zip(METHODS, "os^", strict=True):
            rmse, share = (self._over_questions(method, curve)[0] for curve in _CURVES)
            error.plot(TARGETS, rmse, marker=marker, label=_LABELS[method])
            coverage.plot(TARGETS, 100 * share, marker=marker)
        error.set(xlabel="Target RMSE", ylabel="Test RMSE")
        coverage.set(xlabel="Target RMSE", ylabel="Coverage (%)", ylim=(0, 100))
        error.legend(frameon=False)
        figure.savefig(path, format="svg", metadata={"Date": None})

    def _over_questions(self, method: ConfidenceName, curve: _Curve) -> tuple[Floats, Floats]:
        values = np.array([getattr(outcomes[method], curve) for outcomes in self.questions])
        return values.mean(axis=0), values.std(axis=0)

    def _filtering_table(self) -> str:
        rows = [["Target", *(f"{target:.2f}" for target in TARGETS)]]
        for method in METHODS:
            rmse, share = (np.transpose(self._over_questions(method, c)) for c in _CURVES)
            rows += [
                [f"{_LABELS[method]} RMSE", *(f"{m:.3f}±{d:.3f}" for m, d in rmse)],
                [f"{_LABELS[method]} coverage %", *(f"{m:.1f}±{d:.1f}" for m, d in 100 * share)],
            ]
        return markdown(rows)

    def _accuracy_table(self, figure: Literal["qwk", "rmse"]) -> str:
        values = [
            [getattr(outcomes["posterior"], figure), getattr(outcomes["variance"], figure)]
            for outcomes in self.questions
        ]
        named = zip([*self.names, "Avg."], [*values, np.mean(values, axis=0)], strict=True)
        rows = [[name, *(f"{value:.3f}" for value in pair)] for name, pair in named]
        return markdown([["Question", "Classifier", "GP"], *rows])


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(set_cell_size, line, widths))} |" for line in lines)
