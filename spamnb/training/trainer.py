"""`train`: read what is new, settle the labels, fit, publish. All of it or none."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from spamnb.errors import UsageError
from spamnb.ledger import folders, labelling
from spamnb.ledger.database import Ledger
from spamnb.ledger.folders import KnownFolder
from spamnb.ledger.labelling import Outcome
from spamnb.ledger.opening import open_ledger
from spamnb.parallel.workers import Workers
from spamnb.scoring.facts import Facts
from spamnb.scoring.folder import LEDGER
from spamnb.stores.omissions import Omissions
from spamnb.stores.roles import BY_SKIP
from spamnb.stores.sources import Sources
from spamnb.stores.store import Folder, Store
from spamnb.stores.texts.options import TextOptions
from spamnb.training import notices
from spamnb.training.intake import Intake
from spamnb.training.intake import ProgressBar as ProgressBar
from spamnb.training.intake import no_progress_bar as no_progress_bar
from spamnb.training.kept_settings import change_settings, settings_in
from spamnb.training.publishing import current_scorer, refit
from spamnb.training.settings import Settings

_REMEMBERED_PATHS = 1000
_PATH_LISTS = ("corpora", "spam", "ham", "unlabelled")


class Training(NamedTuple):
    folders: Sequence[Folder]
    sizes: dict[str, int]
    """The messages in each folder that was read, by address."""
    states: Counter[str]
    """Of all those messages."""
    outcome: Outcome
    omissions: Omissions
    settings: Settings
    facts: Facts
    """Of the tables, as they are now."""
    conflicts: list[list[str]]
    """For each message that lies under two labels, its sources."""
    unknown_order: list[list[str]]
    """The same, for each that was both corrected and moved."""
    vanished: list[str]
    unstamped: int
    mostly_spam: list[str]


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
    exists = os.path.exists(os.path.join(folder, LEDGER))
    if not sources.paths and (fresh or not exists):
        raise UsageError(
            "name the mail to learn: `spamnb train CORPUS`, or --spam PATH and --ham PATH"
        )
    # Bad input must not leave an empty model behind.
    store = None if exists else _with_mail(open_store(sources, Settings(), changes, fresh), sources)

    with open_ledger(folder, create=bool(sources.paths)) as ledger:
        before = settings_in(ledger)
        store = store or open_store(sources, before, changes, fresh)
        settings = change_settings(ledger, _accumulated(before, changes, fresh))
        if fresh or settings != before:
            ledger.ask_for_refit()
        if fresh:
            labelling.start_afresh(ledger)

        _unlearn_skipped(ledger, store)
        listed = _known_folders(ledger, store)
        known = [each for _, each in listed]
        folders.begin_run(ledger, known)
        intake = Intake(ledger, store, fresh)
        intake.take(listed, workers, progress_bar)
        vanished = notices.drop_vanished(ledger, known)
        if fresh:
            labelling.finish_afresh(ledger)
        outcome = labelling.settle(ledger, settings.wait_days)
        if fresh:
            outcome.learned, outcome.relabelled = labelling.labels_in_this_run(ledger), 0

        sizes = folders.sizes(ledger)
        # Folders with no mail are a mistake the first time, and nothing unusual for cron later.
        if sources.paths and not any(sizes.values()) and not any(each.run for each in known):
            raise intake.omissions.as_error(sources.paths)
        folders.note_read_together(ledger)
        _remember(ledger, sources)
        unstamped = notices.newly_unstamped(ledger, intake.verdicts)
        conflicts = list(map(intake.sources_of, outcome.conflicts))
        unknown_order = list(map(intake.sources_of, outcome.unknown_order))
        omissions = intake.omissions
        del intake  # its list of places would add to the fit's memory

        scorer = current_scorer(ledger)
        if scorer and not scorer.overlay:
            facts = scorer.facts
            ledger.commit()
        else:
            facts = refit(ledger)
        return Training(
            folders=store.folders(),
            sizes=sizes,
            states=labelling.states_in_this_run(ledger),
            outcome=outcome,
            omissions=omissions,
            settings=settings,
            facts=facts,
            conflicts=conflicts,
            unknown_order=unknown_order,
            vanished=vanished,
            unstamped=unstamped,
            mostly_spam=notices.mostly_spam(ledger, sizes),
        )


def open_store(sources: Sources, kept: Settings, changes: dict[str, Any], fresh: bool) -> Store:
    """The mail, as a model with the `kept` settings would take it."""
    settings = kept.changed(_accumulated(kept, changes, fresh))
    if sources.unlabelled and not settings.traits.takes_unlabelled:
        raise UsageError(
            f"the {settings.method} method cannot use --unlabelled; add --method multinomial"
        )
    return sources.store(changes.get("classes", ()), settings.classes, settings.skip)


def last_sources(folder: str) -> Sources:
    """The files and folders that the model was last trained from, and that are still there."""
    with open_ledger(folder, write=False) as ledger:
        kept = ledger.fact("sources", {})
    corpora, spam, ham, unlabelled = (
        list(filter(os.path.exists, kept.get(name, ()))) for name in _PATH_LISTS
    )
    return Sources(corpora, spam, ham, unlabelled, TextOptions(*kept.get("texts", ())))


def _accumulated(kept: Settings, changes: dict[str, Any], fresh: bool) -> dict[str, Any]:
    """Classes and skipped folders add to those that are kept, unless they are turned off."""
    classes, skip = changes.get("classes"), changes.get("skip")
    lists = {}
    if classes is not None and not fresh:
        lists["classes"] = [*kept.classes, *Settings().changed({"classes": classes}).classes]
    if skip is not None:
        names = Settings().changed({"skip": skip}).skip
        lists["skip"] = (
            [name for name in names if name != "off"] if "off" in names else [*kept.skip, *names]
        )
    return changes | lists


def _with_mail(store: Store, sources: Sources) -> Store:
    omissions = Omissions()
    for folder in store.folders():
        if folder.label and next(iter(store.places(folder, omissions.skipped)), None):
            return store
    raise omissions.as_error(sources.paths)


def _unlearn_skipped(ledger: Ledger, store: Store) -> None:
    skipped = {folder.address for folder in store.folders() if folder.note == BY_SKIP}
    for folder in folders.known(ledger):
        if folder.address in skipped:
            labelling.unlearn(ledger, folder)


def _known_folders(ledger: Ledger, store: Store) -> list[tuple[Folder, KnownFolder]]:
    """Each folder to read, with the ledger's record of it."""
    known = {(each.address, each.label): each for each in folders.known(ledger)}
    wanted = {(each.address, each.label): each for each in store.folders() if each.label}
    return [(each, known.get(key) or folders.add(ledger, *key)) for key, each in wanted.items()]


def _remember(ledger: Ledger, sources: Sources) -> None:
    named = {name: getattr(sources, name)[:_REMEMBERED_PATHS] for name in _PATH_LISTS}
    on_disk = {
        name: [os.path.realpath(path) for path in paths if os.path.exists(path)]
        for name, paths in named.items()
    }
    if any(on_disk.values()):
        ledger.set_fact("sources", on_disk | {"texts": list(sources.texts)})
