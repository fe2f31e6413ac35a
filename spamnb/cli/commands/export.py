import os
import stat
from itertools import chain

import click

from spamnb.cli import options
from spamnb.cli.terminal import write
from spamnb.errors import UsageError
from spamnb.private_files import replacing
from spamnb.scoring.folder import model_folder
from spamnb.training.exchange import export_lines


@click.command(
    "export",
    epilog="""\b
Examples:
  spamnb export backup.jsonl
  spamnb export | ssh other-host spamnb import""",
)
@click.argument("file", required=False, type=options.PATH)
@options.model
def command(file: str | None, model: str | None) -> None:
    """Write all that was learned as text, to FILE or standard output.

    An export holds no text of the mail, but lets anyone test a guessed word, so only its owner
    can read the file.
    """
    folder = model_folder(model)
    lines = export_lines(folder)
    lines = chain([next(lines)], lines)  # a missing model fails before any file is touched
    if file in (None, "-", "/dev/stdout"):
        if stat.S_ISREG((status := os.fstat(1)).st_mode) and status.st_uid == os.geteuid():
            os.fchmod(1, 0o600)
        for line in lines:
            write(line)
        return
    assert file is not None
    target = os.path.realpath(file)
    if (os.path.exists(target) and not os.path.isfile(target)) or os.path.dirname(
        target
    ) == os.path.realpath(folder):
        raise UsageError(
            f"cannot export to {file}; name an ordinary file outside the model's folder"
        )
    with replacing(target) as output:
        output.writelines(lines)
