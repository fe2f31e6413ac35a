import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.features.keys import KEY_MASK, token_key
from spamnb.scoring.columns import Column
from spamnb.scoring.loaded_column import LoadedColumn
from spamnb.scoring.tables import Tables, encode_tables

# Small keys share their top bits, and so crowd one place of a loaded column.
KEYS = st.integers(0, KEY_MASK) | st.integers(2**40, 2**40 + 50)
ROWS = st.dictionaries(KEYS, st.floats(-50, 50), max_size=80)


def _tables(rows):
    return Tables.from_bytes(encode_tables({}, rows, [[7.0] * len(rows), rows.values()]))


@given(ROWS, ROWS, st.lists(KEYS))
def test_a_loaded_column_sums_its_tables(overlay, tables, unknown):
    keys = [*overlay, *tables, *unknown]
    expected = [overlay.get(key, 0.0) + tables.get(key, 0.0) for key in keys]
    assert LoadedColumn(1, [_tables(overlay), _tables(tables)]).values(keys) == expected


def test_scores_do_not_change_when_a_column_is_loaded():
    rows = {(n * 0x9E3779B97F4A7C15) & KEY_MASK: n / 7 for n in range(1, 2000)}
    column, keys = Column(1, [_tables(rows)]), [*rows, 0x5678_9ABC_DEF1]
    fetched, loaded = list(column.values(keys)), list(column.values(keys))
    assert fetched == loaded == [*rows.values(), 0.0]


@given(
    st.dictionaries(st.binary(max_size=3), st.floats(-50, 50), max_size=80),
    st.lists(st.binary(max_size=1)),
)
def test_totals_are_the_same_to_the_last_digit_whether_fetched_or_loaded(known, more):
    tables = _tables({token_key(token): value for token, value in known.items()})
    tokens = [*known, *more, *known]
    fetched = Column(1, [tables]).totals(tokens)
    assert fetched == LoadedColumn(1, [tables]).totals(tokens)
    expected = len({*tokens}), sum(known.values()), sum(map(abs, known.values()))
    assert fetched == pytest.approx(expected, abs=1e-9)
