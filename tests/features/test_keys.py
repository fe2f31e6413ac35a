from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spamnb.features.keys import pack, pack_counts, token_key, unpack_counts
from spamnb.features.matrix import build_matrix
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag
from spamnb.features.vocabulary import Vocabulary

COUNTS = st.dictionaries(
    st.binary(min_size=1, max_size=2), st.integers(1, 3) | st.integers(250, 400)
)
NUMBERS = st.tuples(*[st.integers(0, 2**32 - 1)] * len(NAMES))


def bag_of(marks, words, measurements):
    return Bag(
        [b"x:" + t for t in Counter(marks).elements()],
        list(Counter(words).elements()),
        measurements,
    )


BAGS = st.builds(bag_of, COUNTS, COUNTS, NUMBERS)


@given(BAGS)
def test_a_packed_bag_keeps_the_counts_and_not_the_order(bag):
    packed = pack(bag)
    counts = Counter(map(token_key, bag.tokens()))
    assert unpack_counts(packed) == (counts, bag.measurements)
    assert pack_counts(counts, bag.measurements) == packed, "with NumPy or without"
    assert pack(bag._replace(words=bag.words[::-1], marks=sorted(bag.marks))) == packed


@given(st.lists(BAGS, max_size=5))
def test_the_matrix_holds_each_bags_counts(bags):
    matrix = build_matrix(map(pack, bags))
    for bag, row in zip(bags, matrix.counts.toarray(), strict=True):
        found = {key: n for key, n in zip(matrix.keys.tolist(), row.tolist(), strict=True) if n}
        assert found == Counter(map(token_key, bag.tokens()))
    present = build_matrix(map(pack, bags), counted=False).counts
    assert (present.toarray() == (matrix.counts.toarray() > 0)).all()


def test_a_vocabulary_keeps_its_numbers_as_it_grows_and_where_keys_crowd():
    generator, vocabulary, given = np.random.default_rng(0), Vocabulary(), []
    pool = generator.integers(0, 2**48, 150_000, np.uint64)
    pool[:300] = np.arange(300) << 30  # all ask for the first slot
    pool[300:600] = pool[:300] + (2**30 - 1)  # and these for the last
    for size in (0, 1, 5000, 40_000, 200_000, 5000):
        keys = generator.choice(pool[: size + 1], size)
        given.append((keys, vocabulary.numbers(keys)))
    assert all((vocabulary.keys[numbers] == keys).all() for keys, numbers in given)
    assert len(vocabulary.keys) == len(np.unique(np.concatenate([keys for keys, _ in given])))
