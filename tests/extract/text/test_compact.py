import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medgraph._util.arrays import hash_strings
from medgraph.extract.text.compact import KeyMap, PackedStrings, SortedKeys

NUMBERS = st.lists(st.integers(0, 300), max_size=200)


def hashes(numbers):
    return hash_strings(list(map(str, numbers)))


@given(NUMBERS, NUMBERS)
def test_keys_are_found_at_their_first_position(held, wanted):
    ordered = np.sort(hashes(held)).tolist()
    expected = [ordered.index(key) if key in ordered else -1 for key in hashes(wanted).tolist()]
    keys = SortedKeys.build(np.array(ordered, np.uint64))
    assert keys.get(hashes(wanted)).tolist() == expected
    assert keys.repeats(keys.get(hashes(held)), 3).tolist() == [min(held.count(number), 3) for number in held]


@given(NUMBERS, NUMBERS)
def test_a_map_gives_back_its_values(held, wanted):
    table = KeyMap.from_arrays(KeyMap.build(hashes(held), np.array(held, int)).arrays())
    assert table.get(hashes(wanted)).tolist() == [number if number in held else -1 for number in wanted]


@given(st.sets(st.text(max_size=3), min_size=1), st.integers(0, 300), st.lists(st.text(max_size=3)))
def test_packed_strings_behave_as_a_list(some, more, wanted):
    strings = sorted(some | {f"é{number}" for number in range(more)})
    packed = PackedStrings.from_arrays(PackedStrings.build(strings).arrays())
    assert packed.take(np.arange(len(packed))) == strings
    wanted += strings[::7]
    assert packed.positions(wanted).tolist() == [
        strings.index(each) if each in strings else -1 for each in wanted
    ]
    assert packed.containing("é1").tolist() == [at for at, each in enumerate(strings) if "é1" in each]
