"""Samples of the messages that a user has corrected, by which their near copies are known.

A message's lowest keys are a random sample of its tokens, since keys are hashes. The share of the
sample that another message holds estimates the share of all the tokens (Broder's min-wise hashing).
"""

import os
from collections.abc import Iterable, Mapping
from struct import Struct
from typing import NamedTuple

from spamnb.features.keys import token_key, token_keys
from spamnb.features.tokenizer import Bag
from spamnb.mail.message import Message
from spamnb.private_files import replacing
from spamnb.scoring.folder import TRACES

MOST_TRACES = 200  # by then the user's own model knows the older corrections
_SAMPLED_MARKS, _SAMPLED_WORDS = 32, 64
# A text of this many distinct words counts as much as the header and the form do.
_WORDS_WORTH_THE_MARKS = 10
# The digest, the origin, how many marks and words there were, and their samples, padded with zeros.
_RECORD = Struct(f"<16sQII{_SAMPLED_MARKS + _SAMPLED_WORDS}Q")


class Features(NamedTuple):
    """What messages are compared by."""

    origin: int
    """A key for the sender's domain, and for whether the message is known to forge it."""
    marks: set[int]
    words: set[int]

    @classmethod
    def of(cls, message: Message, bag: Bag) -> "Features":
        origin = f"{message.sender.rpartition('@')[2]} {message.fails_dmarc}"
        marks, words = set(token_keys(bag.marks)), set(token_keys(bag.words))
        return cls(token_key(origin.encode(errors="replace")), marks, words)


class Trace(NamedTuple):
    origin: int
    mark_count: int
    word_count: int
    sample: tuple[int, ...]

    @classmethod
    def of(cls, features: Features) -> "Trace":
        origin, marks, words = features
        sample = _lowest(marks, _SAMPLED_MARKS) + _lowest(words, _SAMPLED_WORDS)
        return cls(origin, len(marks), len(words), tuple(sample))

    def resemblance(self, other: Features) -> float:
        """From 0 for a message with no token in common, to 1 for one with the same tokens."""
        marks = _shared(self.sample[:_SAMPLED_MARKS], self.mark_count, other.marks)
        words = _shared(self.sample[_SAMPLED_MARKS:], self.word_count, other.words)
        text_weight = self.word_count / (self.word_count + _WORDS_WORTH_THE_MARKS)
        return text_weight * words + (1 - text_weight) * marks


def read_traces(folder: str) -> dict[bytes, Trace]:
    """By digest, the oldest first."""
    try:
        with open(os.path.join(folder, TRACES), "rb") as file:
            data = file.read(MOST_TRACES * _RECORD.size)
    except FileNotFoundError:
        return {}
    records = _RECORD.iter_unpack(data[: len(data) - len(data) % _RECORD.size])
    return {
        digest: Trace(origin, marks, words, tuple(sample))
        for digest, origin, marks, words, *sample in records
    }


def write_traces(folder: str, traces: Mapping[bytes, Trace]) -> None:
    with replacing(os.path.join(folder, TRACES), folder) as file:
        for digest, (origin, marks, words, sample) in list(traces.items())[-MOST_TRACES:]:
            file.write(_RECORD.pack(digest, origin, marks, words, *sample))


def _lowest(keys: Iterable[int], count: int) -> list[int]:
    lowest = sorted(keys)[:count]
    return lowest + [0] * (count - len(lowest))


def _shared(sample: tuple[int, ...], count: int, other: set[int]) -> float:
    """The tokens that two sets have in common, as a share of the larger. One had `count`."""
    if not count:
        return 0.0
    in_common = count * len(other.intersection(sample)) / min(count, len(sample))
    return in_common / max(count, len(other))
