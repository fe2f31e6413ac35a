from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from spamnb.features.keys import pack, pack_counts, token_key, unpack_counts
from spamnb.features.matrix import build_matrix, stack
from spamnb.features.measurements import NAMES
from spamnb.features.tokenizer import Bag

COUNTS = st.dictionaries(
    st.binary(min_size=1, max_size=2), st.integers(1, 3) | st.integers(120, 400)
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
    counts = [Counter(map(token_key, tokens)) for tokens in (bag.marks, bag.words)]
    assert unpack_counts(packed) == (*counts, bag.measurements)
    assert pack_counts(*counts, bag.measurements) == packed, "with NumPy or without"
    assert pack(bag._replace(words=bag.words[::-1], marks=sorted(bag.marks))) == packed


@given(st.lists(BAGS, max_size=4), st.lists(BAGS, max_size=2))
def test_the_matrix_holds_each_bags_counts(first, second):
    matrix = stack(build_matrix(list(map(pack, bags))) for bags in (first, second))
    for bag, row in zip(first + second, matrix.counts.toarray(), strict=True):
        found = {key: n for key, n in zip(matrix.keys.tolist(), row.tolist(), strict=True) if n}
        assert found == Counter(map(token_key, bag.tokens()))
    words = {token_key(word) for bag in first + second for word in bag.words}
    assert set(matrix.keys[matrix.is_word].tolist()) == words
