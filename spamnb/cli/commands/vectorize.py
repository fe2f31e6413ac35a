import os
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.inputs import warn_of
from spamnb.cli.terminal import counted, printable, say
from spamnb.parallel.workers import Workers
from spamnb.private_files import replacing
from spamnb.training.settings import Settings


@click.command(
    "vectorize",
    epilog="""\b
Example:
  spamnb vectorize corpus/ --out matrix/ --binary""",
)
@options.sources
@click.option(
    "--out", required=True, type=options.PATH, metavar="DIR", help="The folder to write to."
)
@click.option("--binary", is_flag=True, help="Write 1 for any count.")
@options.vocabulary
@options.jobs
@click.option(
    "--model", hidden=True, expose_value=False
)  # so that scripts can give it to every command
def command(out: str, binary: bool, jobs: int | None, **given: Any) -> None:
    """Write a corpus as a sparse matrix.

    matrix.npz is a SciPy CSR matrix with a row a message. The lines of vocabulary.txt name its
    columns, and those of labels.txt and sources.txt its rows.
    """
    from scipy.sparse import csr_matrix, save_npz

    from spamnb.training.vectors import vectorize

    sources, settings = (
        options.take_sources(given),
        Settings().changed(options.setting_changes(given)),
    )
    vectors = vectorize(sources, settings, binary, Workers(jobs), options.progress_bar)
    warn_of(vectors.omissions)
    os.makedirs(out, 0o700, exist_ok=True)
    with replacing(os.path.join(out, "matrix.npz")) as file:
        save_npz(file, csr_matrix(vectors.matrix), compressed=False)
    for name, lines in (
        ("vocabulary", vectors.vocabulary),
        ("labels", vectors.labels),
        ("sources", vectors.sources),
    ):
        with replacing(os.path.join(out, f"{name}.txt")) as file:
            file.write("".join(f"{printable(line)}\n" for line in lines).encode())
    rows, columns = vectors.matrix.shape
    say(f"Wrote {counted(rows, 'message')} by {counted(columns, 'token')} to {printable(out)}.")
