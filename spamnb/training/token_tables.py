"""A model's numbers under the names of their tokens, for people to read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from spamnb.bayes.base import SPAM, Floats, log_prior
from spamnb.bayes.word_tables import WordTables
from spamnb.errors import BadInputError, MissingInputError, UsageError
from spamnb.features.key_arrays import Keys
from spamnb.features.names import names_of, places_of
from spamnb.features.tokenizer import tokenize
from spamnb.features.words import as_token
from spamnb.mail.message import Message
from spamnb.parallel.workers import Workers
from spamnb.scoring.loaded_column import keyed_rows
from spamnb.scoring.scorer import Scorer
from spamnb.stores.omissions import Omissions
from spamnb.stores.sources import Sources
from spamnb.stores.store import Stored
from spamnb.training.corpus import read_all
from spamnb.training.methods import DEFAULT_METHOD
from spamnb.training.publishing import fit_of
from spamnb.training.trainer import last_sources


class TokenTables(NamedTuple):
    method: str
    messages: dict[str, int]
    """By class: ham, spam, and then any others."""
    log_priors: Floats
    """By class."""
    tokens: list[str]
    """In alphabetical order. One that the mail no longer holds shows its key: #0123456789ab."""
    log_probabilities: Floats | None
    """A row a class and a column a token. None under the default method."""
    class_weights: Floats
    """In the same shape: each token's evidence for each class against ham."""

    @property
    def classes(self) -> list[str]:
        return list(self.messages)

    @property
    def weights(self) -> Floats:
        """Each token's evidence for spam against ham."""
        weights: Floats = self.class_weights[SPAM]
        return weights

    def rows(self) -> Iterator[dict[str, Any]]:
        """For each token: `token`, and `log_probability` by class or else `weight`."""
        if self.log_probabilities is not None:
            for token, numbers in zip(self.tokens, self.log_probabilities.T, strict=True):
                by_class = dict(zip(self.classes, numbers.tolist(), strict=True))
                yield {"token": token, "log_probability": by_class}
            return
        names = ["weight", *(f"weight_{name}" for name in self.classes[SPAM + 1 :])]
        for token, numbers in zip(self.tokens, self.class_weights[SPAM:].T, strict=True):
            yield {"token": token, **dict(zip(names, numbers.tolist(), strict=True))}


class _Numbers(NamedTuple):
    keys: Keys
    log_priors: Floats
    by_class: Floats
    """A row a class and a column a key."""


def token_tables(
    folder: str,
    names_from: Sources,
    tokens: Sequence[str] | None = None,
    strongest: int | None = None,
    workers: Workers = Workers(),
) -> TokenTables:
    """Every token, or those of `tokens` that the model knows, or the `strongest` each way.

    If `names_from` has no paths, the names come from the mail last trained from.
    """
    scorer = Scorer.open(folder)
    method = scorer.facts.method
    if scorer.measured:
        raise UsageError(
            f"the {method} method reads measurements and has no table of tokens; "
            "run `spamnb train --method multinomial` for one that has"
        )
    if not all(scorer.messages.values()):
        raise BadInputError("the model has no tables yet; train it on both ham and spam")
    is_default = method == DEFAULT_METHOD
    keys, log_priors, by_class = _weights(scorer) if is_default else _log_probabilities(folder)
    if tokens is not None:
        wanted = [as_token(token).encode(errors="replace") for token in tokens]
        places = np.setdiff1d(places_of(keys, wanted), [-1])
    elif strongest is not None:
        rising = np.argsort(by_class[SPAM] - by_class[0], kind="stable")
        places = np.union1d(rising[:strongest], rising[::-1][:strongest])
    else:
        places = np.arange(len(keys))
    mail = _mail(folder, names_from, workers) if tokens is None else [wanted]
    names = names_of(keys[places], mail)
    chosen = by_class[:, places[np.argsort(np.array(names, object))]]
    names.sort()
    return TokenTables(
        method,
        scorer.messages,
        log_priors,
        names,
        None if is_default else chosen,
        chosen - chosen[0],
    )


def _mail(folder: str, named: Sources, workers: Workers) -> Iterator[list[bytes]]:
    """Each message's tokens."""
    if named.paths:
        yield from _tokens_in(named, workers)
        return
    last = last_sources(folder)
    for path in last.paths:
        with suppress(MissingInputError, BadInputError):  # it may have changed since
            yield from _tokens_in(Sources(unlabelled=[path], texts=last.texts), workers)


def _tokens_in(sources: Sources, workers: Workers) -> Iterator[list[bytes]]:
    return (
        line.split() for _, line in read_all(sources.store(), _token_line, Omissions(), workers)
    )


def _token_line(stored: Stored) -> bytes:
    """In one piece, which a worker sends much faster than a list."""
    return b" ".join(tokenize(Message(stored.raw)).tokens())


def _weights(scorer: Scorer) -> _Numbers:
    """As they are scored with, and so with any corrections since the last fit."""
    facts, weights = scorer.facts, scorer.weights
    # Rulings have rows too. No message holds theirs, and in an overlay they are whole numbers.
    keys, numbers = keyed_rows(scorer.tables)
    keys = np.sort(keys[numbers[:, len(weights.columns)] > 0])
    if scorer.overlay:
        corrected, steps = keyed_rows(scorer.overlay)
        keys = np.union1d(keys, corrected[(steps % 1).any(axis=1)])
    rows = [np.zeros(len(keys)), *(column.load().at(keys) for column in weights.columns)]
    return _Numbers(
        keys, log_prior(np.diag(facts.messages).astype(float), facts.prior), np.array(rows)
    )


def _log_probabilities(folder: str) -> _Numbers:
    """The saved tables hold only ratios between classes, so these take a fit on the ledger."""
    fit = fit_of(folder)
    assert isinstance(fit.tables, WordTables)
    by_class, log_priors = fit.tables.weights.T, fit.tables.bias
    if fit.settings.method == "bernoulli":
        # A weight is log(p / (1 - p)), and the bias holds log(1 - p) of every token.
        absent = -np.logaddexp(0, by_class)
        by_class, log_priors = by_class + absent, log_priors - absent.sum(axis=1)
    return _Numbers(fit.matrix.keys, log_priors - np.logaddexp.reduce(log_priors), by_class)
