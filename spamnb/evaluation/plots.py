"""The report's charts, as SVG. No text from mail is ever drawn in one."""

import io
import re

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from spamnb.evaluation.comparison import LOGISTIC
from spamnb.evaluation.metrics import reliability, trade_off
from spamnb.evaluation.run import Evaluation

_HAM, _SPAM, _GUIDE = "#0072b2", "#d55e00", "#555555"  # told apart with any colour vision
_PLAIN = StrMethodFormatter("{x:g}")


def charts(evaluation: Evaluation) -> dict[str, str]:
    """By title."""
    painters = {
        "Scores": _histograms,
        "Trade-off between ham lost and spam missed": _trade_off,
        "Calibration": _calibration,
    }
    if evaluation.learning_curve:
        painters["Learning curves"] = _learning_curves
    drawn = {}
    for number, (title, paint) in enumerate(painters.items()):
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": title, "text.usetex": False}):
            figure = Figure((5.4, 3.8), layout="constrained")
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            paint(axes, evaluation)
            figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
            drawn[title] = _inline_svg(figure, f"chart{number}-")
    return drawn


def _histograms(axes: Axes, evaluation: Evaluation) -> None:
    scored, threshold = evaluation.scored, evaluation.summary.threshold
    # The outermost bars take the few extreme scores, which would squeeze the rest into one.
    low, high = np.percentile(scored.log_odds, [1, 99])
    edges = np.linspace(min(low, threshold - 1), max(high, threshold + 1), 50)
    scores = np.clip(scored.log_odds, edges[0], edges[-1])
    for name, rows, colour in (("ham", ~scored.is_spam, _HAM), ("spam", scored.is_spam, _SPAM)):
        axes.hist(scores[rows], edges.tolist(), color=colour, alpha=0.6, label=name, log=True)
    axes.axvline(threshold, color=_GUIDE, linestyle="--", label=f"threshold {threshold:+g}")
    axes.set(xlabel="log-odds", ylabel="messages", ylim=(0.7, None))
    axes.yaxis.set_major_formatter(_PLAIN)
    axes.tick_params(which="minor", labelleft=False)


def _trade_off(axes: Axes, evaluation: Evaluation) -> None:
    scored, summary = evaluation.scored, evaluation.summary
    axes.plot(*trade_off(scored.is_spam, scored.log_odds), color=_HAM, label="any threshold")
    in_use = summary.ham_lost.percent, summary.spam_missed.percent
    axes.plot(*in_use, "o", color=_SPAM, label=f"threshold {summary.threshold:+g}")
    axes.set_xscale("symlog", linthresh=0.1)
    axes.set_yscale("symlog", linthresh=0.1)
    axes.set(xlabel="ham lost, %", ylabel="spam missed, %", xlim=(-0.01, 130), ylim=(-0.01, 130))
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.yaxis.set_major_formatter(_PLAIN)


def _calibration(axes: Axes, evaluation: Evaluation) -> None:
    bands = reliability(evaluation.scored.is_spam, evaluation.scored.log_odds)
    promised = [100 * probability for probability, _ in bands]
    found, low, high = np.array([(rate.percent, rate.low, rate.high) for _, rate in bands]).T
    axes.plot([0, 100], [0, 100], color=_GUIDE, linestyle="--", label="true odds")
    axes.vlines(promised, low, high, color=_HAM, alpha=0.4)
    axes.plot(promised, found, "o", color=_HAM, label="measured, with 95% interval")
    axes.set(xlabel="stated probability of spam, %", ylabel="share that was spam, %")


def _learning_curves(axes: Axes, evaluation: Evaluation) -> None:
    assert evaluation.learning_curve
    sizes, errors = evaluation.learning_curve
    for method, values in errors.items():
        axes.plot(sizes, values, "o--" if method == LOGISTIC else "o-", label=method, clip_on=False)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=0.01)
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.set(xlabel="messages learned", ylabel="(1-ROCA)%, lower is better", ylim=(0, 100))
    axes.yaxis.set_major_formatter(_PLAIN)


def _inline_svg(figure: Figure, prefix: str) -> str:
    """Without what only a file of its own needs, and with names that no other chart has."""
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    svg = "<svg" + text.getvalue().partition("<svg")[2]
    svg = re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg)
    return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}", svg)
