from medgraph.ontology.code_set import CodeSet


def code_set(ids, parents=None):
    return CodeSet("own", ids, ids, [[] for _ in ids], parents or [[] for _ in ids])


def test_a_spelling_that_fits_two_codes_finds_neither():
    codes = code_set(["1.11", "11.1", "Ab", "aB"])
    assert [codes.find(label) for label in ("111", "11.1", "ab", "aB")] == [None, 1, None, 3]


def test_synonyms_go_to_a_copy():
    codes = code_set(["I50.9"])
    extended = codes.with_synonyms([("i509", "weak heart"), ("I50.9", "weak heart"), ("D003920", "sugar")])
    assert (codes.terms, extended.terms) == ([[]], [["weak heart"]])


def test_rolling_up_ends_in_a_cycle():
    codes = code_set(["top", "a", "b", "x", "y"], [[], [0, 2], [1], [4], [3]])
    assert codes.levels == [1, 2, 3, 1, 1]
    assert [codes.roll_up(index, 1) for index in (2, 3)] == [[0], [3]]
