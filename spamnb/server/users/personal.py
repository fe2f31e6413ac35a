"""Score for one user: their corrections first, then their own model blended with the site's."""

from collections.abc import Mapping

from spamnb.features.tokenizer import Bag, tokenize
from spamnb.mail.message import Message
from spamnb.scoring.rulings import Ruling
from spamnb.scoring.scorer import Scorer
from spamnb.scoring.verdict import HAM, SPAM, UNSURE, Verdict, spam_log_odds
from spamnb.server.users.traces import Features, Trace

# With this many messages of each class, a user's model has half of its final weight.
_HALF_WAY_MESSAGES = 100
_NEAR_COPY_RESEMBLANCE = 0.6


def own_weight(own: Scorer, site: Scorer | None) -> float:
    """How much a user's model counts: 0 until it is trained, then rising towards 1 with its mail."""
    if not own.trained:
        return 0.0
    # Scores that are not calibrated have a scale of their own, and cannot be added to others.
    if site is None or not site.trained or not own.facts.calibrated:
        return 1.0
    mine = _scarcer_class(own)
    # Sorted mail outweighs as much of a small site's. Corrections, being the odd cases, do not.
    theirs = _scarcer_class(site) / (2 if _was_set_up(own) else 1)
    return mine / (mine + min(_HALF_WAY_MESSAGES, theirs))


class PersonalScorer:
    def __init__(self, own: Scorer, site: Scorer | None, traces: Mapping[bytes, Trace]) -> None:
        self._own, self._site, self._traces = own, site, traces
        self._weight = own_weight(own, site)
        # A model that only corrections made has default settings, which nobody chose.
        self._judge = own if site is None or self._weight == 1 or _was_set_up(own) else site
        """Whose classes and thresholds apply."""
        self.threshold = self._judge.threshold
        self.leader = own if site is None or self._weight >= 0.5 else site
        """The model that has more to say."""

    def score(self, raw: bytes) -> Verdict:
        message = Message(raw)
        bag = tokenize(message)
        ruling = self._own.ruling(raw, message) or self._near_copy(message, bag)
        if self._site and not (ruling and ruling.label):
            ruling = self._site.ruling(raw, message) or ruling
        if ruling and ruling.label and ruling.label not in self._judge.classes:
            ruling = Ruling(HAM, ruling.description)  # every other class is wanted mail
        verdict = self._judge.verdict(self._scores(bag), ruling)
        if ruling and ruling.label and verdict.label == UNSURE:  # neither model is trained yet
            return Verdict(ruling.label, verdict.log_odds, verdict.classes, verdict.scores)
        return verdict

    def _scores(self, bag: Bag) -> list[float]:
        """Spam's log-odds are w * own + (1 - w**2) * site, for a weight w.

        A small model's scores lie near 0, so a plain average would let through spam that the site's
        model catches. Here the user's evidence is added first, and the site's fades only later.
        """
        scores = self._judge.reading(bag).scores
        weight = self._weight
        if self._site is None or weight in (0, 1):
            return scores
        judged = spam_log_odds(scores)
        own, site = (
            judged if scorer is self._judge else spam_log_odds(scorer.reading(bag).scores)
            for scorer in (self._own, self._site)
        )
        scores[1] += weight * own + (1 - weight**2) * site - judged
        return scores

    def _near_copy(self, message: Message, bag: Bag) -> Ruling | None:
        """The correction of the message that this one most resembles; the later of two equals."""
        if not self._traces:
            return None
        features = Features.of(message, bag)
        ruling, to_reach = None, _NEAR_COPY_RESEMBLANCE
        for digest, trace in self._traces.items():
            resemblance = trace.resemblance(features)
            if resemblance < to_reach or not (label := self._own.corrected_label(digest)):
                continue
            # Phishing copies wanted mail, whereas spam changes its sender all the time.
            if label == SPAM or trace.origin == features.origin:
                ruling, to_reach = Ruling(label, "like one that you corrected"), resemblance
        return ruling


def _was_set_up(own: Scorer) -> bool:
    """Whether it was trained on more than corrections."""
    return own.trained and own.facts.corrections < sum(own.messages.values())


def _scarcer_class(scorer: Scorer) -> int:
    return min(scorer.messages[HAM], scorer.messages[SPAM])
