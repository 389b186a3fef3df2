import orjson
from hypothesis import given
from hypothesis import strategies as st

from medgraph.extract.json_lines import mention_lines

PIECES = [
    "No",
    "possible",
    "mother has",
    "heart",
    "failure",
    "Ménière's",
    "severe MS",
    "PLAN:",
    '",',
    "\\",
    "\n",
    ".",
    " " * 5000,
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join), max_size=4))
def test_the_lines_are_the_records(mesh, texts):
    ids = [f'"{number}' for number in range(len(texts))]
    reading = mesh.read(texts)
    rows = [{"id": id, "mentions": mentions} for id, mentions in zip(ids, reading.records(), strict=True)]
    assert mention_lines(reading, ids) == b"".join(orjson.dumps(row) + b"\n" for row in rows)
