"""The one scorer. It reads the tables and never the ledger, takes no lock and writes nothing."""

import os

from spamnb.errors import NoModelError
from spamnb.features.tokenizer import Bag, tokenize
from spamnb.mail.message import Message
from spamnb.scoring.facts import Facts
from spamnb.scoring.folder import LEDGER, OVERLAY, TABLES
from spamnb.scoring.readings import Reading, best_reading
from spamnb.scoring.rulings import Ruling, corrected_label, find_ruling
from spamnb.scoring.tables import Tables
from spamnb.scoring.verdict import HAM, SPAM, UNSURE, Verdict, spam_log_odds
from spamnb.scoring.weights import Weights

TOO_LITTLE_TRAINING = "too-little-training"
# These are in log-odds.
_CLEAR_MARGIN = 1.0
_CORRESPONDENT_EVIDENCE = 10.0  # much ham comes from correspondents, and hardly any spam
_MAY_BE_QUOTED = (
    0.5  # a correspondent may be quoting spam, so this share of the evidence is dropped
)
_SPAM_CLASS = 1


class Scorer:
    """Each class's score is kept relative to ham's, which is therefore 0."""

    def __init__(self, tables: Tables, overlay: Tables | None = None) -> None:
        # An overlay holds steps from one set of tables, and a later `train` has replaced those.
        if overlay and overlay.facts["tables"] != str(tables.checksum):
            overlay = None
        self.tables, self.overlay = tables, overlay
        self._sources = [overlay, tables] if overlay else [tables]
        self.facts = facts = Facts.parse(tables.facts | (overlay.facts if overlay else {}))
        self.classes = list(facts.classes)
        self.messages = dict(zip(facts.classes, facts.messages, strict=True))
        self.threshold = facts.threshold
        self.trained = min(self.messages[HAM], self.messages[SPAM]) >= facts.min_messages
        self.weights = Weights(facts, tables, overlay)
        self.measured = None
        if facts.measured:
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
        return self.score_decoded(raw, Message(raw), threshold)

    def score_decoded(
        self, raw: bytes, message: Message, threshold: float | None = None
    ) -> Verdict:
        """For a caller that needs the `Message` too."""
        reading = self.reading(tokenize(message))
        return self.verdict(reading.scores, self.ruling(raw, message), threshold)

    def score_bag(self, bag: Bag) -> Verdict:
        """By its tokens alone."""
        return self.verdict(self.reading(bag).scores)

    def reading(self, bag: Bag) -> Reading:
        if self.measured:
            return Reading([], self.measured.scores(bag.measurements))
        return best_reading(self.weights, bag)

    def ruling(self, raw: bytes, message: Message) -> Ruling | None:
        return find_ruling(self._sources, self.facts, raw, message)

    def corrected_label(self, digest: bytes) -> str | None:
        return corrected_label(self._sources, self.facts, digest)

    def verdict(
        self, scores: list[float], ruling: Ruling | None = None, threshold: float | None = None
    ) -> Verdict:
        """What the classes' scores come to, after any ruling."""
        if ruling:
            scores = self._ruled(scores, ruling)
        log_odds = spam_log_odds(scores)
        if ruling and ruling.label and ruling.reason:  # the lists need no training
            return Verdict(ruling.label, log_odds, self.classes, scores, ruling.reason)
        if not self.trained:
            return Verdict(UNSURE, log_odds, self.classes, scores, TOO_LITTLE_TRAINING)
        unsure_above = self.facts.unsure_above
        if log_odds > (self.threshold if threshold is None else threshold):
            label = SPAM
        elif unsure_above is not None and log_odds > unsure_above:
            label = UNSURE
        else:
            label = self.classes[rival(scores)]
        return Verdict(label, log_odds, self.classes, scores)

    def step_towards(self, wanted: int, scores: list[float]) -> float:
        """What to add to the score of class `wanted` for a clear verdict. Negative if it has one."""
        if wanted == _SPAM_CLASS:
            return self.threshold + _CLEAR_MARGIN - spam_log_odds(scores)
        # Spam's log-odds must also fall below the threshold and the unsure band.
        ceiling = min(self.threshold, self.facts.unsure_above or 0.0, 0.0)
        rivals = [
            score - ceiling if number == _SPAM_CLASS else score
            for number, score in enumerate(scores)
            if number != wanted
        ]
        return max(rivals) + _CLEAR_MARGIN - scores[wanted]

    def _ruled(self, scores: list[float], ruling: Ruling) -> list[float]:
        ruled = list(scores)
        if ruling.label:
            wanted = self.classes.index(ruling.label)
            ruled[wanted] += max(self.step_towards(wanted, scores), 0.0)
        else:
            quoted = max(spam_log_odds(scores), 0.0) * _MAY_BE_QUOTED
            ruled[_SPAM_CLASS] -= _CORRESPONDENT_EVIDENCE + quoted
        return ruled


def rival(scores: list[float]) -> int:
    """The likeliest class that is not spam."""
    return 0 if len(scores) == 2 else max([0, *range(2, len(scores))], key=scores.__getitem__)
