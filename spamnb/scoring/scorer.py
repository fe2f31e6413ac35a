"""The one scorer. It reads the tables and never the ledger, takes no lock and writes nothing."""

import os
from collections import Counter
from collections.abc import Collection
from itertools import repeat
from math import hypot, log
from operator import mul

from xxhash import xxh3_64_digest

from spamnb.bayes import weighting
from spamnb.errors import NoModelError
from spamnb.features.tokenizer import Bag, token_key, tokenize
from spamnb.mail.message import Message
from spamnb.scoring.columns import Column
from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import SPAM, UNSURE, Verdict, spam_log_odds

TOO_LITTLE_TRAINING = "too-little-training"
# How much more like spam than the whole text a passage must be, in log-odds, to be believed.
PASSAGE_HANDICAP = 1.0
_CORRECTION_MARGIN = 1.0


def fingerprint(packed_bag: bytes) -> bytes:
    return xxh3_64_digest(packed_bag)


def correction_token(bag_fingerprint: bytes) -> bytes:
    """Names the row that holds a corrected message's class. No real token has a space."""
    return b"corrected " + bag_fingerprint


class Reading:
    """Some tokens of a message, and the score that each class gets from them."""

    __slots__ = ("handicap", "scores", "tokens")

    def __init__(self, tokens: list[bytes], scores: list[float], handicap: float = 0.0) -> None:
        scores[1] -= handicap
        self.tokens, self.scores, self.handicap = tokens, scores, handicap


class Scorer:
    """Each class's score is kept relative to ham's, which is therefore 0."""

    def __init__(self, tables: Tables, overlay: Tables | None = None) -> None:
        self.tables = tables
        # An overlay holds steps from one set of tables, and a later `train` has replaced those.
        self.overlay = (
            overlay if overlay and overlay.facts["tables"] == str(tables.checksum) else None
        )
        self._sources = [self.overlay, tables] if self.overlay else [tables]
        self.facts = facts = tables.facts | (self.overlay.facts if self.overlay else {})
        self.classes = facts["classes"].split()
        self.messages = dict(zip(self.classes, map(int, facts["messages"].split()), strict=True))
        self.threshold = float(facts["threshold"])
        self.unsure_above = float(facts["unsure_above"]) if facts["unsure_above"] else None
        self.trained = min(self.messages["ham"], self.messages[SPAM]) >= int(facts["min_messages"])
        self.weighting = facts["weighting"]
        self._bias = [float(value) for value in facts["bias"].split()]
        self.weights = [Column(index, self._sources) for index in range(len(self._bias))]
        self.holders = Column(len(self._bias), [tables])
        self._idf = Column(len(self._bias) + 1, [tables])
        self._has_corrections = facts["corrections"] != "0"
        self.measured = None
        if "measured" in facts:
            from spamnb.scoring.measured import MeasuredScorer  # needs NumPy

            self.measured = MeasuredScorer(facts)

    @classmethod
    def open(cls, folder: str) -> "Scorer":
        # The overlay first: opened second, it could be gone before its tables had been replaced.
        try:
            overlay = Tables.open(os.path.join(folder, OVERLAY))
        except (FileNotFoundError, NotADirectoryError):
            overlay = None
        try:
            return cls(Tables.open(os.path.join(folder, TABLES)), overlay)
        except (FileNotFoundError, NotADirectoryError):
            rebuild = os.path.exists(os.path.join(folder, LEDGER))
            remedy = "run `spamnb train`" + ("" if rebuild else " on sorted mail, or give --model")
            raise NoModelError(f"there is no model in {folder}; {remedy}") from None

    def score(self, raw: bytes, threshold: float | None = None) -> Verdict:
        """The verdict on one message. `threshold` replaces the model's for this call."""
        return self.score_bag(tokenize(Message(raw)), threshold)

    def score_bag(self, bag: Bag, threshold: float | None = None) -> Verdict:
        return self.verdict(bag, self.reading(bag), threshold)

    def verdict(self, bag: Bag, reading: Reading, threshold: float | None = None) -> Verdict:
        """What the bag's `reading` comes to, after any correction."""
        scores = reading.scores
        if self._has_corrections and (corrected := self._corrected_class(bag)) is not None:
            steps = self.steps_towards(corrected, scores)
            scores = [score + step for score, step in zip(scores, steps, strict=True)]
        log_odds = spam_log_odds(scores)
        if not self.trained:
            return Verdict(UNSURE, log_odds, self.classes, scores, TOO_LITTLE_TRAINING)
        if log_odds > (self.threshold if threshold is None else threshold):
            label = SPAM
        elif self.unsure_above is not None and log_odds > self.unsure_above:
            label = UNSURE
        else:
            label = self.classes[rival(scores)]
        return Verdict(label, log_odds, self.classes, scores)

    def reading(self, bag: Bag) -> Reading:
        """The whole message or, where ordinary words may be padding, its most spam-like end."""
        if self.measured:
            return Reading([], self.measured.scores(bag.measurements))
        tokens = bag.tokens()
        keys = list(map(token_key, tokens))
        best = Reading(tokens, self._sums(keys))
        if self.weighting == weighting.SCALED:
            marks = len(bag.marks)
            for part in bag.passages():
                other = Reading(
                    bag.marks + tokens[part],
                    self._sums(keys[:marks] + keys[part]),
                    PASSAGE_HANDICAP,
                )
                if spam_log_odds(other.scores) > spam_log_odds(best.scores):
                    best = other
        return best

    def values(self, tokens: list[bytes]) -> dict[bytes, float]:
        """What each token's weight is multiplied by."""
        keys = list(map(token_key, tokens))
        names, found = dict(zip(keys, tokens, strict=True)), dict.fromkeys(tokens, 0.0)
        terms, values, factor = self._terms(keys)
        for key, value in zip(terms, values or repeat(1.0), strict=False):
            found[names[key]] += factor * value
        return found

    def steps_towards(self, wanted: int, scores: list[float], least: float = 0.0) -> list[float]:
        """What to add to each class's score for a clear verdict of class `wanted`."""
        steps = [0.0] * len(scores)
        if wanted == 1:
            steps[1] = max(self.threshold + _CORRECTION_MARGIN - spam_log_odds(scores), least)
            return steps
        ceiling = min(self.threshold, self.unsure_above or 0.0, 0.0)
        rivals = [
            score + (-ceiling if n == 1 else 0) for n, score in enumerate(scores) if n != wanted
        ]
        steps[wanted] = max(max(rivals) + _CORRECTION_MARGIN - scores[wanted], least)
        return steps

    def _terms(self, keys: list[int]) -> tuple[Collection[int], list[float] | None, float]:
        """The tokens whose weights are added up, their values if these differ, and a factor."""
        if self.weighting == weighting.COUNTS:
            return keys, None, 1.0
        if self.weighting == weighting.TFIDF:
            counts = Counter(keys)
            pairs = zip(counts.values(), self._idf.values(counts), strict=True)
            values = [(1 + log(count)) * idf for count, idf in pairs]
            return counts, values, 1 / (hypot(*values) or 1.0)
        present = set(keys)
        is_scaled = self.weighting == weighting.SCALED
        return present, None, weighting.length_factor(len(present)) if is_scaled else 1.0

    def _sums(self, keys: list[int]) -> list[float]:
        terms, values, factor = self._terms(keys)
        scores = [0.0]
        for column, bias in zip(self.weights, self._bias, strict=True):
            weights = column.values(terms)
            scores.append(bias + factor * sum(map(mul, weights, values) if values else weights))
        return scores

    def _corrected_class(self, bag: Bag) -> int | None:
        token = correction_token(fingerprint(bag.packed()))
        for tables in self._sources:
            if row := tables.row(token):
                return int(row[0])
        return None


def rival(scores: list[float]) -> int:
    """The likeliest class that is not spam."""
    return 0 if len(scores) == 2 else max([0, *range(2, len(scores))], key=scores.__getitem__)
