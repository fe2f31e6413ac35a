import os
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.inputs import warn_of
from spamnb.cli.terminal import counted, printable, say, warn
from spamnb.parallel.workers import Workers
from spamnb.private_files import replacing
from spamnb.training.settings import Settings


@click.command(
    "vectorize",
    epilog="""\b
Examples:
  spamnb vectorize corpus/ --out training/ --binary
  spamnb vectorize --unlabelled new/ --vocabulary training/vocabulary.txt --out test/""",
)
@options.sources
@click.option("--unlabelled", multiple=True, type=options.PATH, help="Mail to take without labels.")
@click.option(
    "--out", required=True, type=options.PATH, metavar="DIR", help="The folder to write to."
)
@click.option("--binary", is_flag=True, help="Write 1 for any count.")
@options.vocabulary
@options.jobs
@click.option("--model", hidden=True, expose_value=False)  # scripts give it to every command
def command(out: str, binary: bool, jobs: int | None, **given: Any) -> None:
    """Write mail or texts as a sparse matrix.

    matrix.npz is a SciPy CSR matrix with a row a message. The lines of vocabulary.txt name its
    columns, and those of labels.txt and sources.txt its rows. --vocabulary gives exactly the
    columns in its file, in that order.
    """
    from scipy.sparse import csr_matrix, save_npz

    from spamnb.training.vectors import vectorize

    sources, changes = options.take_sources(given), options.setting_changes(given)
    settings, vocabulary = Settings().changed(changes), changes.get("vocabulary")
    if vocabulary and (settings.min_count > 1 or settings.max_vocabulary):
        warn("--vocabulary fixes the columns, so --min-count and --max-vocabulary do nothing")
    vectors = vectorize(sources, settings, vocabulary, binary, Workers(jobs), options.progress_bar)
    warn_of(vectors.omissions)
    if vectors.omissions.skipped:
        warn(f"skipped {vectors.omissions.summary()}")
    os.makedirs(out, 0o700, exist_ok=True)
    with replacing(os.path.join(out, "matrix.npz")) as file:
        save_npz(file, csr_matrix(vectors.matrix), compressed=False)
    for name, lines in (
        ("vocabulary", vectors.vocabulary),  # not escaped, as --vocabulary reads it back
        ("labels", vectors.labels),
        ("sources", map(printable, vectors.sources)),
    ):
        with replacing(os.path.join(out, f"{name}.txt")) as file:
            file.writelines(f"{line}\n".encode() for line in lines)
    rows, columns = vectors.matrix.shape
    say(f"Wrote {counted(rows, 'message')} by {counted(columns, 'token')} to {printable(out)}.")
    if unlabelled := vectors.labels.count(""):
        say(f"{unlabelled} unlabelled, with an empty line in labels.txt.")
