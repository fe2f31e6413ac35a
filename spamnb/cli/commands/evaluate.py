import json
import os
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.inputs import warn_of
from spamnb.cli.tabulating import print_table
from spamnb.cli.terminal import printable, say, warn
from spamnb.errors import UsageError
from spamnb.parallel.workers import Workers
from spamnb.private_files import replacing
from spamnb.training.corpus import read_corpus
from spamnb.training.settings import Settings


@click.command(
    "evaluate",
    epilog="""\b
Examples:
  spamnb evaluate ~/Maildir
  spamnb evaluate sms.csv --folds 5 --method multinomial --json
  spamnb evaluate corpus/ --compare --report report.html""",
)
@options.sources
@click.option(
    "--order",
    type=click.Choice(["date", "name", "folds"]),
    help="The rolling test by date or by file name, or stratified folds. "
    "Default: date; folds for little or undated mail.",
)
@click.option("--folds", type=click.IntRange(min=2), metavar="K", help="Use K folds. Default: 10.")
@click.option(
    "--mistakes",
    type=click.IntRange(min=0),
    default=5,
    metavar="N",
    help="The worst mistakes to list of each kind. Default: 5.",
)
@click.option(
    "--compare", is_flag=True, help="Add every method, an alpha sweep and a learning curve."
)
@click.option("--report", type=options.PATH, metavar="FILE", help="Write an HTML page with charts.")
@options.settings
@options.workers
@options.as_json
@click.option("--model", hidden=True, expose_value=False)  # scripts give it to every command
def command(
    order: str | None,
    folds: int | None,
    mistakes: int,
    compare: bool,
    report: str | None,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Measure accuracy on your own sorted mail.

    Each message is scored by a model that has learned neither it nor a copy of its text. Your own
    model is neither read nor changed.
    """
    from spamnb.evaluation import sections
    from spamnb.evaluation.conclusion import conclusion
    from spamnb.evaluation.dataset import dataset_of
    from spamnb.evaluation.report import page, require_plotting
    from spamnb.evaluation.run import evaluate
    from spamnb.evaluation.splits import design

    if folds and order not in (None, "folds"):
        raise UsageError(f"--folds does not go with --order {order}; leave one out")
    if report is not None:
        require_plotting()
        _check_destination(report)
    sources, workers = options.take_sources(given), Workers(jobs, cluster)
    settings = Settings().changed(options.setting_changes(given))
    corpus = read_corpus(sources, settings.classes, workers, options.progress_bar, settings.skip)
    warn_of(corpus.omissions)
    if corpus.omissions.skipped:
        warn(f"skipped {corpus.omissions.summary()}")
    data = dataset_of(corpus)
    evaluation = evaluate(
        data,
        design(data, order, folds, settings.min_messages),
        settings,
        workers,
        mistakes=mistakes,
        compare=compare,
        curve=compare or bool(report),
    )
    for note in evaluation.notes:
        warn(note)
    if report:
        with replacing(report) as file:
            file.write(page(evaluation, printable).encode())
    if as_json:
        say(json.dumps(evaluation.as_json() | {"skipped": corpus.omissions.skipped}))
        return
    for line in conclusion(evaluation.summary):
        say(line)
    say(f"\n{sections.headline(evaluation)}")
    shown = sections.results(evaluation.summary) + sections.mistakes(evaluation.summary)
    for section in shown + (sections.comparisons(evaluation) if compare else []):
        print_table(*section)


def _check_destination(path: str) -> None:
    """Before the work, which may take minutes. A device must not be replaced by a file."""
    replaceable = os.path.isfile(path) or not os.path.exists(path)
    folder = os.path.dirname(path) or "."
    if not (path and replaceable and os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise UsageError(
            f"cannot write {path}; give --report a file in a folder that you can write"
        )
