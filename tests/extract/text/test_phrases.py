import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medgraph.extract.text.phrases import LONGEST_PHRASE, leftmost_longest


def read_from_the_left(spans):
    kept, end = [], 0
    for row in sorted(range(len(spans)), key=lambda row: (spans[row][0], -spans[row][1], -row)):
        first, length = spans[row]
        if first >= end:
            kept.append(row)
            end = first + length
    return kept


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(1, 4) | st.integers(1, LONGEST_PHRASE)), max_size=60)
)
def test_leftmost_longest_keeps_what_reading_from_the_left_keeps(spans):
    first, length = np.array(spans, np.intp).reshape(-1, 2).T
    assert leftmost_longest(first, first + length).tolist() == read_from_the_left(spans)
