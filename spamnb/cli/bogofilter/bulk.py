"""-M, -b and -B: a line for every message, as callers match answers to messages by order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain

from spamnb.cli.bogofilter.flags import Call
from spamnb.cli.bogofilter.output import report
from spamnb.cli.bogofilter.reading import map_piped_mail, piped_paths
from spamnb.cli.terminal import flush, warn
from spamnb.errors import BadInputError, MissingInputError
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import Verdict, no_verdict
from spamnb.stores.bulk import map_mail
from spamnb.stores.files import find_files
from spamnb.stores.mail_file import Holds, MailFile
from spamnb.stores.store import Skipped, Stored

Answers = Iterator[tuple[str | None, Verdict | Skipped]]
_scorer = cache(Scorer.open)


def classify_all(call: Call) -> Verdict:
    """Returns the last verdict, which gives bogofilter's exit code."""
    _scorer(call.folder)  # a missing model fails before any mail is read
    answers: Answers
    if call.has("b"):
        answers = _as_paths_arrive(call)
    elif call.has("B"):
        answers = _in_paths(call, call.paths)
    else:
        answers = ((None, found) for found in map_piped_mail(partial(_score, call.folder)))
    verdict = unsure = no_verdict("unreadable-mail")
    for path, answer in answers:
        if isinstance(answer, Skipped) and answer.refused:
            warn(f"{path or '-'}: {answer.reason}")
        verdict = unsure if isinstance(answer, Skipped) else answer
        report(call, verdict, path)
    return verdict


def _as_paths_arrive(call: Call) -> Answers:
    """Claws Mail waits for a line before it sends the next path, so a bad path gets one too."""
    for path in piped_paths():
        try:
            yield from _in_paths(call, [path])
        except (BadInputError, MissingInputError) as error:
            warn(str(error))
            yield path, Skipped(str(error), False)
        flush()


def _in_paths(call: Call, paths: Sequence[str]) -> Answers:
    walks = [find_files(path, Counter()) for path in paths]  # checks every path
    files: Iterable[MailFile] = chain.from_iterable(walks)
    if not call.has("M"):
        files = map(_as_one_message, files)
    for file, _, answer in map_mail(partial(_score, call.folder), ((f, 0) for f in files)):
        yield file.path, answer


def _as_one_message(file: MailFile) -> MailFile:
    return file if file.holds is Holds.STREAM else file._replace(holds=Holds.ONE)


def _score(folder: str, stored: Stored) -> Verdict:
    return _scorer(folder).score(stored.raw)
