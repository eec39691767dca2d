"""The chart of each target against the share of answers left to people."""

import io
import threading
import warnings

from marutsuke.calibration.schemas import Forecast
from marutsuke.web.language import Translate

_INK, _ACCENT, _RULE = "#2b5d8c", "#c8402a", "#e4e1da"
_one_at_a_time = threading.Lock()  # Matplotlib's settings and fonts are global.


def workload_chart(forecast: Forecast, _: Translate) -> bytes:
    from matplotlib import rc_context  # Slow to import, and few pages need it.
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    answers = max(forecast.answers, 1)
    targets = [point.target_points for point in forecast.curve]
    low, likely, high = (
        [getattr(point, name) / answers for point in forecast.curve]
        for name in ("low", "likely", "high")
    )
    svg = io.BytesIO()
    # Text stays text, so the browser draws it. That Matplotlib's font lacks Japanese is no matter.
    with (
        _one_at_a_time,
        rc_context({"svg.fonttype": "none"}),
        warnings.catch_warnings(action="ignore"),
    ):
        figure = Figure(figsize=(6.6, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.fill_between(targets, low, high, color=_INK, alpha=0.14, linewidth=0)
        axes.plot(targets, likely, color=_INK, linewidth=2)
        if chosen := forecast.at_target:
            axes.axvline(chosen.target_points, color=_ACCENT, linewidth=1, linestyle=":")
            axes.plot(chosen.target_points, chosen.likely / answers, "o", color=_ACCENT)
        axes.set(xlim=(0, targets[-1]), ylim=(0, 1.03))
        axes.set(xlabel=_("Acceptable error, in points"), ylabel=_("Share graded by people"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(color=_RULE)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(svg, format="svg", transparent=True)
    return svg.getvalue()
