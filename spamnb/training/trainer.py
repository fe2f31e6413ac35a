"""`train`: read what is new, settle the labels, fit, publish. All of it or none."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from spamnb.errors import UsageError
from spamnb.ledger.bags import store
from spamnb.ledger.database import CORRECTION, FORGOTTEN, Ledger, open_ledger
from spamnb.ledger.labelling import Outcome, settle
from spamnb.ledger.sightings import Sightings
from spamnb.parallel.workers import Workers
from spamnb.scoring.folder import LEDGER, TABLES
from spamnb.stores.bulk import Progress, map_mail
from spamnb.stores.files import UNREAD, MailFile
from spamnb.stores.layout import Mailbox
from spamnb.stores.omissions import Omissions
from spamnb.stores.reading import NOT_FOUND, Skipped
from spamnb.stores.sources import Sources
from spamnb.training.examples import read_example
from spamnb.training.publishing import current_scorer, refit
from spamnb.training.settings import Settings

_REMEMBERED_SOURCES = 100

ProgressBar = Callable[[int], AbstractContextManager[Progress | None]]


def no_progress_bar(total_bytes: int) -> AbstractContextManager[None]:
    return nullcontext()


class Training(NamedTuple):
    plan: list[Mailbox]
    outcome: Outcome
    omissions: Omissions
    messages: dict[str, int]
    """What the model now holds, by class."""
    settings: Settings


def train(
    folder: str,
    sources: Sources,
    changes: dict[str, Any],
    *,
    fresh: bool = False,
    workers: Workers = Workers(),
    progress_bar: ProgressBar = no_progress_bar,
) -> Training:
    """`changes` are to the settings. With no sources, the model is only fitted again."""
    classes = changes.get("classes", ())
    exists = os.path.exists(os.path.join(folder, LEDGER))
    if not sources.paths and (fresh or not exists):
        raise UsageError(
            "name the mail to learn: `spamnb train CORPUS`, or --spam PATH and --ham PATH"
        )
    if not exists:  # bad input must not leave an empty model behind
        _check_method(Settings().changed(changes), sources)
        omissions = Omissions()
        if next(sources.files(sources.plan(classes), omissions.skipped), None) is None:
            raise omissions.as_error(sources.paths)

    with open_ledger(folder, create=bool(sources.paths)) as ledger:
        scorer = current_scorer(ledger)
        kept_classes = () if fresh and "classes" in changes else ledger.settings().classes
        stale = ledger.change_settings(changes | {"classes": sorted({*kept_classes, *classes})})
        settings, omissions = ledger.settings(), Omissions()
        _check_method(settings, sources)
        plan = sources.plan(classes, kept_classes)
        if fresh:
            _start_afresh(ledger)
        files = sources.files(plan, omissions.skipped, with_unread=True)
        stale |= _read_new_mail(ledger, files, omissions, workers, progress_bar)
        outcome = settle(ledger, settings.wait_days, sources.paths)
        _check_found_mail(ledger, sources, omissions)
        if stale or fresh or outcome.changed or scorer is None or scorer.overlay:
            refit(ledger, workers)
            return Training(plan, outcome, omissions, ledger.class_sizes(), settings)
        ledger.commit()
        return Training(plan, outcome, omissions, scorer.messages, settings)


def kept_settings(folder: str) -> Settings:
    """The model's settings, or the defaults if there is no model."""
    if not os.path.exists(os.path.join(folder, TABLES)):
        return Settings()
    with open_ledger(folder, write=False) as ledger:
        return ledger.settings()


def _check_method(settings: Settings, sources: Sources) -> None:
    if sources.unlabelled and not settings.traits.takes_unlabelled:
        raise UsageError(
            f"the {settings.method} method cannot use --unlabelled; add --method multinomial"
        )


def _start_afresh(ledger: Ledger) -> None:
    """Only what the user said of single messages outlives --fresh."""
    rows = ledger.execute(
        "SELECT id FROM messages WHERE origin != ? AND state != ?", (CORRECTION, FORGOTTEN)
    )
    ledger.delete([message for (message,) in rows])
    ledger.execute("DELETE FROM sightings")
    ledger.execute("DELETE FROM files")
    ledger.set_fact("sources", [])


def _read_new_mail(
    ledger: Ledger,
    files: Iterable[MailFile],
    omissions: Omissions,
    workers: Workers,
    progress_bar: ProgressBar,
) -> bool:
    """Says whether a message that was already there got new tokens."""
    # The model may lie among the mail, and closing any descriptor of the ledger would end our lock.
    mail = (file for file in files if not file.path.endswith(LEDGER))
    sightings, renewed = Sightings(ledger, mail), False
    total = sum(file.size - sightings.starts.get(file.path, 0) for file in sightings.to_read)
    with progress_bar(total) as progress:
        for file, source, result in map_mail(
            read_example, sightings.to_read, workers, sightings.starts, progress
        ):
            if isinstance(result, Skipped):
                if UNREAD not in file.rule:  # those were counted when they were found
                    omissions.add(source, result)
                if result.digest:
                    sightings.record_unread(file, result.digest)
                if result == NOT_FOUND or (result.refused and source == file.path):
                    sightings.read_again(file)
            else:
                message, replaced = store(ledger, result)
                sightings.record(file, message, result)
                renewed |= replaced
    sightings.take_rescued_mail_as_ham()
    return renewed


def _check_found_mail(ledger: Ledger, sources: Sources, omissions: Omissions) -> None:
    """Folders with no mail are a mistake the first time, and nothing unusual for cron later."""
    named = {os.path.realpath(path) for path in sources.paths[:_REMEMBERED_SOURCES]}
    known = set(ledger.fact("sources", []))
    if ledger.execute("SELECT 1 FROM run JOIN sightings USING (file) LIMIT 1").fetchone():
        ledger.set_fact("sources", [*sorted(named), *sorted(known - named)][:_REMEMBERED_SOURCES])
    elif not named <= known:
        raise omissions.as_error(sources.paths)
