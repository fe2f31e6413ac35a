"""One self-contained HTML page about an evaluation."""

from collections.abc import Callable
from html import escape

import numpy as np

from spamnb.bayes.base import spam_log_odds
from spamnb.bayes.word_tables import WordTables
from spamnb.evaluation.conclusion import conclusion
from spamnb.evaluation.run import Evaluation
from spamnb.evaluation.sections import Section, comparisons, headline, mistakes, results
from spamnb.evaluation.trials import fits
from spamnb.extras import missing_extra
from spamnb.features.names import names_of

_STRONGEST = 15
_HEAD = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>spamnb evaluation</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1b1b; background: #fff;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30rem, 100%), 1fr));
       gap: 1rem 3rem }
section { overflow-x: auto }
section.wide { grid-column: 1 / -1 }
h2 { font-size: 1.05rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #ddd }
th { color: #555; font-weight: 600 }
.text { text-align: left; overflow-wrap: break-word; max-width: 40rem }
svg { width: 100%; height: auto }
</style>
</head>
<body>
<h1>spamnb evaluation</h1>
"""


def require_plotting() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise missing_extra("--report", "report") from None


def page(evaluation: Evaluation, printable: Callable[[str], str]) -> str:
    """`printable` spells out the characters of tokens and file names that cannot be shown."""
    from spamnb.evaluation.plots import charts

    def table(section: Section) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "".join(
                f'<{tag} class="{"text" if column in section.text_columns else "number"}">'
                f"{escape(printable(cell))}</{tag}>"
                for column, cell in enumerate(cells)
            )

        lines = [line("th", section.columns), *(line("td", row) for row in section.rows)]
        return "<table>\n" + "".join(f"<tr>{each}</tr>\n" for each in lines) + "</table>"

    def tables(sections: list[Section], kind: str = "half") -> list[str]:
        return [_section(each.title, table(each), kind) for each in sections]

    parts = [
        *(
            f"<p>{escape(line)}</p>"
            for line in [*conclusion(evaluation.summary), headline(evaluation)]
        ),
        *(f"<p>Note: {escape(note)}.</p>" for note in evaluation.notes),
        "<main>",
        *tables(results(evaluation.summary)),
        *(_section(title, svg) for title, svg in charts(evaluation).items()),
        *tables(comparisons(evaluation), "wide"),
        *tables(strongest_tokens(evaluation)),
        *tables(mistakes(evaluation.summary), "wide"),
        "</main>\n</body>\n</html>\n",
    ]
    return _HEAD + "\n".join(parts)


def strongest_tokens(evaluation: Evaluation) -> list[Section]:
    """Of a model that has learned all the mail. The methods that read measurements have none."""
    data = evaluation.data
    (fit,) = fits(data, np.arange(len(data.bags)), [evaluation.settings])
    if not isinstance(fit.tables, WordTables):
        return []
    others = len(fit.classes) - 1
    weights = (spam_log_odds(fit.tables.weights) + np.log(others)) * fit.calibration.slope
    holders, rising = fit.matrix.document_counts(), np.argsort(weights, kind="stable")
    for_ham, for_spam = rising[:_STRONGEST], rising[::-1][:_STRONGEST]
    shown = np.union1d(for_ham, for_spam)
    tokens = names_of(fit.matrix.keys[shown], (bag.tokens() for bag in data.bags))
    names = dict(zip(shown, tokens, strict=True))
    return [
        Section(
            f"Strongest tokens for {side}",
            ["token", "weight", "messages"],
            [[names[token], f"{weights[token]:+.2f}", str(holders[token])] for token in strongest],
        )
        for side, strongest in (
            ("spam", for_spam[weights[for_spam] > 0]),
            ("ham", for_ham[weights[for_ham] < 0]),
        )
    ]


def _section(title: str, content: str, kind: str = "half") -> str:
    return f'<section class="{kind}">\n<h2>{escape(title)}</h2>\n{content}\n</section>'
