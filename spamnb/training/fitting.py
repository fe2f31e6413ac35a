"""From a matrix of labelled messages and the settings to the bytes of the tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.address_space import require_room_for
from spamnb.bayes import measured
from spamnb.bayes.base import (
    SPAM,
    Flags,
    Floats,
    Options,
    class_names,
    spam_log_odds,
)
from spamnb.bayes.calibration import Calibration, fit_calibration
from spamnb.bayes.counting import Rows
from spamnb.bayes.error_weighted import Context, estimate
from spamnb.bayes.weighting import PRESENCE
from spamnb.bayes.word_tables import WordTables
from spamnb.errors import UsageError
from spamnb.features import tokenizer
from spamnb.features.key_arrays import Keys
from spamnb.features.matrix import Matrix
from spamnb.scoring.facts import Facts, as_text
from spamnb.scoring.loaded_column import record_layout
from spamnb.scoring.measured import measured_fact
from spamnb.scoring.rulings import Rulings
from spamnb.scoring.tables import encode_records, records_of
from spamnb.training.methods import DEFAULT_METHOD
from spamnb.training.settings import Settings

_UNLABELLED = -1
_NO_RULINGS = Rulings()


class Fit(NamedTuple):
    classes: list[str]
    messages: list[int]
    settings: Settings
    matrix: Matrix
    """With the vocabulary that the settings allow."""
    tables: WordTables | measured.MeasuredTables
    calibration: Calibration = Calibration()
    error_rates: tuple[float, ...] = ()
    """The shares of ham lost and of spam missed, among held-out scores."""
    tested: tuple[int, ...] = ()
    """How many of ham and of spam those are shares of."""
    set_aside: Flags = np.zeros(0, bool)
    """For each row given to `fit`, whether its label was doubted and left out."""

    def encoded(self, rulings: Rulings = _NO_RULINGS) -> bytes:
        facts, tables = self._facts(rulings), self.tables
        if isinstance(tables, WordTables):
            ratios = (tables.weights[:, 1:] - tables.weights[:, :1]) * self.calibration.slope
            arrays = [*ratios.T, self.matrix.document_counts()]
            if tables.idf is not None:
                arrays.append(tables.idf)
            # TF-IDF scales by every known token; otherwise one with no weight need not be known.
            kept = np.logical_or(ratios.any(axis=1), tables.idf is not None)
            records = _records(self.matrix.keys[kept], [array[kept] for array in arrays])
            facts = facts._replace(weighting=tables.weighting, vocabulary=len(records))
            width = len(arrays)
        else:
            facts = facts._replace(measured=measured_fact(tables))
            records, width = [], len(self.classes)
        ruled = rulings.rows(self.classes)
        # No message holds a ruling's key, which tells its row from a token's.
        records += records_of(ruled, [ruled.values(), *[[0] * len(ruled)] * (width - 1)])
        return encode_records(as_text(facts._asdict()), records, width)

    def _facts(self, rulings: Rulings) -> Facts:
        settings, bias = self.settings, self.calibration.apply(self.tables.bias[None, :])[0]
        return Facts(
            tokenizer=tokenizer.VERSION,
            method=settings.method,
            classes=self.classes,
            messages=self.messages,
            corrections=len(rulings.corrections),
            senders=rulings.sender_count,
            min_messages=settings.min_messages,
            alpha=settings.smoothing,
            prior=settings.prior,
            threshold=settings.spam_above,
            unsure_above=settings.unsure_above,
            calibrated=settings.calibrated,
            min_count=settings.min_count,
            max_vocabulary=settings.max_vocabulary,
            word_list=len(settings.vocabulary or ()),
            error_rates=self.error_rates,
            slope=self.calibration.slope,
            bias=(bias[1:] - bias[0]).tolist(),
            tested=self.tested,
            set_aside=int(self.set_aside.sum()),
        )


def fit(
    matrix: Matrix,
    names: Sequence[str | None],
    settings: Settings,
    vouched: Sequence[bool] | None = None,
    dates: Sequence[float | None] | None = None,
) -> Fit:
    """`names` has each row's class, or None for unlabelled mail. A `vouched` label is never doubted."""
    classes = class_names(names)
    numbers = {None: _UNLABELLED} | {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers[name] for name in names], np.intp)
    labelled, set_aside = np.flatnonzero(labels != _UNLABELLED), np.zeros(len(labels), bool)
    messages = np.bincount(labels[labelled], minlength=len(classes)).tolist()
    if _UNLABELLED in labels and not settings.traits.takes_unlabelled:
        matrix, labels = matrix.rows(labelled), labels[labelled]
    lengths = np.diff(matrix.starts)
    matrix = matrix.restricted(settings.min_count, settings.max_vocabulary, settings.vocabulary)
    has_features = len(matrix.keys) or settings.traits.measured
    if not has_features and min(messages[:2]) >= settings.min_messages:
        raise UsageError("no token is left; lower --min-count, or give --vocabulary more words")
    if not all(messages) or not has_features:
        empty = WordTables(
            np.zeros((len(matrix.keys), len(classes))), np.zeros(len(classes)), PRESENCE
        )
        return Fit(classes, messages, settings, matrix, empty, set_aside=set_aside)

    options = Options(settings.smoothing, settings.prior)
    tables: WordTables | measured.MeasuredTables
    if settings.method == DEFAULT_METHOD:
        context = Context(
            None if vouched is None else np.array(vouched, bool)[labelled],
            None if dates is None else _sortable(dates)[labelled],
            lengths,
        )
        found = estimate(
            Rows(matrix.columns, matrix.starts, len(matrix.keys)), labels, options, context
        )
        tables, calibration, set_aside[labelled] = found.tables, found.calibration, found.set_aside
        held_out, labels = found.forecasts, labels[found.tested]
    else:
        require_room_for("scipy")
        from spamnb.training.other_methods import fit_and_validate

        tables, held_out = fit_and_validate(matrix, labels, settings.method, options)
        labels, calibration = labels[labels != _UNLABELLED], Calibration()
        if settings.calibrated:
            calibration = fit_calibration(held_out, labels, settings.prior)
    called_spam = spam_log_odds(calibration.apply(held_out)) > settings.spam_above
    lost, missed = called_spam[labels != SPAM], ~called_spam[labels == SPAM]
    rates = tuple(int(errors.sum()) / max(len(errors), 1) for errors in (lost, missed))
    tested = len(lost), len(missed)
    return Fit(classes, messages, settings, matrix, tables, calibration, rates, tested, set_aside)


def _records(keys: Keys, columns: list[NDArray[Any]]) -> list[bytes]:
    """As `records_of`, but from arrays, and in the file's order, which is then quick to confirm."""
    records = np.empty(len(keys), record_layout(len(columns)))
    records["key"], records["row"] = keys, np.transpose(columns)
    in_order = records.view(f"V{records.itemsize}")[records["key"].view(">u8").argsort()]
    listed: list[bytes] = in_order.tolist()
    return listed


def _sortable(dates: Sequence[float | None]) -> Floats:
    """Mail with no date is taken to be the oldest."""
    return np.array([-np.inf if date is None else date for date in dates])
