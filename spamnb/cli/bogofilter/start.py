"""The entry point. Like `spamnb filter`, it imports only what the call needs."""

import os
import sys

from spamnb import __version__
from spamnb.cli.bogofilter.flags import Call, help_text
from spamnb.cli.bogofilter.output import EXIT_ERROR, HEADER, exit_for, header_value, report
from spamnb.cli.filtering import pass_through
from spamnb.cli.incoming import incoming
from spamnb.cli.start import launch
from spamnb.cli.terminal import say, warn
from spamnb.errors import UnreadableMailError
from spamnb.scoring.verdict import Verdict, no_verdict


def main() -> None:
    launch(lambda: _run(Call(sys.argv[1:])), EXIT_ERROR)


def _run(call: Call) -> int:
    if call.has("hV"):
        say(help_text() if call.has("h") else f"spamnb-bogofilter version {__version__}")
        return 0
    if call.input_file is not None:
        os.dup2(os.open(call.input_file, os.O_RDONLY), 0)
    if call.has("snSN"):
        from spamnb.cli.bogofilter.registering import register

        register(call)
        return 0
    if call.has("MbB"):
        from spamnb.cli.bogofilter.bulk import classify_all

        return exit_for(call, classify_all(call))
    if call.has("p"):
        verdict = pass_through(
            call.folder, None, HEADER.encode(), lambda found: header_value(found).encode()
        )
    else:
        verdict = _classify_one(call.folder)
        report(call, verdict)
    return exit_for(call, verdict)


def _classify_one(folder: str) -> Verdict:
    from spamnb.scoring.scorer import Scorer

    raw, rest = incoming()
    for _ in rest:  # a caller counts it as a failure if its write is cut short
        pass
    try:
        return Scorer.open(folder).score(raw)
    except UnreadableMailError as error:
        warn(f"the message cannot be scored: {error}")
        return no_verdict("unreadable-mail")
