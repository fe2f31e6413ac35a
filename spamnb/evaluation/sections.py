"""An evaluation as titled tables of text, for the terminal and for the page alike."""

from typing import NamedTuple

from spamnb.evaluation.comparison import Curves
from spamnb.evaluation.metrics import Rate
from spamnb.evaluation.run import Evaluation
from spamnb.evaluation.summary import Summary, Undoubted

_LONGEST_CELL = 50


class Section(NamedTuple):
    """Cells may hold any characters, so whoever shows them must escape them."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    text_columns: tuple[int, ...] = (0,)
    """The others hold numbers."""


def headline(evaluation: Evaluation) -> str:
    summary = evaluation.summary
    sizes = ", ".join(f"{size} {name}" for name, size in evaluation.data.class_sizes().items())
    return (
        f"The {summary.method} method on {sizes}: "
        f"{summary.scored} scored by {evaluation.design.description}."
    )


def results(summary: Summary) -> list[Section]:
    title = f"Errors at threshold {summary.threshold:+g}"
    errors, which_mail = [_errors(title, summary)], ""
    if summary.undoubted.set_aside:
        which_mail = ", without the mail set aside"
        errors = [
            _errors(title + which_mail, summary.undoubted),
            _errors(f"{title}, if every label is right", summary),
        ]
    return [
        *errors,
        Section(
            "Confusion matrix",
            ["", *(f"called {verdict}" for verdict in summary.confusion["ham"])],
            [[name, *map(str, row.values())] for name, row in summary.confusion.items()],
        ),
        Section(
            "By class",
            ["", "precision", "recall", "F1", "messages"],
            [
                [name, *(f"{share:.4f}" for share in shares), str(size)]
                for name, (*shares, size) in summary.classes.items()
            ],
        ),
        Section(
            f"Thresholds to choose from{which_mail}",
            ["threshold", "ham lost", "spam missed", ""],
            [
                [
                    f"{threshold:+g}",
                    *(f"{_percent(rate)} ({rate.messages})" for rate in (lost, missed)),
                    "in use" if threshold == summary.threshold else "",
                ]
                for threshold, lost, missed in summary.undoubted.thresholds
            ],
            (3,),
        ),
    ]


def mistakes(summary: Summary) -> list[Section]:
    rows = [
        [
            each.label,
            each.verdict,
            f"{each.log_odds:+.2f}",
            _cut(each.sender),
            each.subject[:_LONGEST_CELL],
            each.source,
        ]
        for each in summary.worst_mistakes
    ]
    columns = ["label", "verdict", "log-odds", "sender", "subject", "source"]
    title = "Worst mistakes, which are often mislabelled mail"
    return [Section(title, columns, rows, (0, 1, 3, 4, 5))] if rows else []


def comparisons(evaluation: Evaluation) -> list[Section]:
    sections = []
    if evaluation.methods:
        rows = [
            [
                each.method,
                f"{each.one_minus_roca_percent:.4f}",
                f"{each.threshold:+g}",
                _percent(each.ham_lost),
                _percent(each.spam_missed),
            ]
            for each in evaluation.methods
        ]
        columns = ["method", "(1-ROCA)%", "threshold", "ham lost", "spam missed"]
        sections.append(Section("Methods", columns, rows))
    measure = f"(1-ROCA)% on {len(evaluation.design.holdout.test)} held-out messages"
    if sweep := evaluation.alpha_sweep:
        sections.append(_curves(f"Alpha sweep: {measure}", "alpha", sweep))
    if curve := evaluation.learning_curve:
        sections.append(_curves(f"Learning curve: {measure}", "messages learned", curve))
    return sections


def _errors(title: str, figures: Summary | Undoubted) -> Section:
    rates = {"ham lost": figures.ham_lost, "spam missed": figures.spam_missed}
    rows = [
        [name, _percent(rate), f"{rate.messages} of {rate.total}", _interval(rate)]
        for name, rate in rates.items()
    ]
    rows.append(["(1-ROCA)%", f"{figures.one_minus_roca_percent:.4f}", "", ""])
    return Section(title, ["", "rate", "messages", "95% confidence interval"], rows)


def _curves(title: str, axis: str, curves: Curves) -> Section:
    rows = [
        [method, *(f"{error:.4f}" for error in errors)]
        for method, errors in curves.one_minus_roca_percent.items()
    ]
    return Section(title, [axis, *map(str, curves.at)], rows)


def _cut(text: str) -> str:
    """In the middle, as a sender's address comes last."""
    half = _LONGEST_CELL // 2
    return text if len(text) <= _LONGEST_CELL else f"{text[: half - 1]}…{text[-half:]}"


def _percent(rate: Rate) -> str:
    return f"{rate.percent:.2f}%"


def _interval(rate: Rate) -> str:
    return f"{rate.low:.2f}% to {rate.high:.2f}%"
