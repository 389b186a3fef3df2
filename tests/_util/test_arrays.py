import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from medgraph._util.arrays import HashTable, factorise

LARGEST = 2**64 - 1
# Keys that crowd into the first or the last slot, beside well-mixed ones.
KEYS = st.integers(0, LARGEST) | st.integers(0, 20) | st.integers(LARGEST - 20, LARGEST)


@settings(derandomize=True, max_examples=300)
@given(st.lists(KEYS, max_size=60), st.lists(KEYS, max_size=30))
def test_a_hash_table_answers_like_a_dictionary(keys, others):
    expected = {}
    for value, key in enumerate(keys):
        expected.setdefault(key, value)
    table = HashTable.build(np.array(keys, np.uint64), np.arange(len(keys)))
    asked = [*keys, *others]
    assert table.get(np.array(asked, np.uint64)).tolist() == [expected.get(key, -1) for key in asked]


@settings(derandomize=True)
@given(st.lists(KEYS, max_size=60))
def test_factorise_numbers_each_distinct_hash_once(keys):
    hashes = np.array(keys, np.uint64)
    examples, numbers = factorise(hashes)
    assert len(examples) == len(set(keys))
    assert hashes[examples][numbers].tolist() == keys
