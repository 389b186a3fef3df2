"""A made-up release of the UMLS's size: `python -m benchmarks.generate_umls FOLDER [CONCEPTS]`.

MeSH's concepts are its core, so that real notes have mentions. The others get terms made of MeSH's words,
and parents anywhere before them. Some links point back, which makes cycles.
"""

import sys
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from medgraph.loader.ontologies.mesh import read_default_mesh

CONCEPTS = 3_400_000
_ATOMS_EACH = 5  # of a made-up concept; with MeSH's, 16 million in all
_PIECE = 200_000
_TYPES = {"A": "T023", "B": "T007", "C": "T047", "D": "T121", "E": "T061"}


def _cui(numbers: np.ndarray) -> pl.Series:
    return "C" + pl.Series(numbers).cast(pl.String).str.zfill(7)


def _write(stream: IO[bytes], layout: str, **columns: object) -> None:
    """In the layout, a lower-case field names a column."""
    table = pl.DataFrame(columns)
    fields = [pl.col(field) if field.islower() else pl.lit(field) for field in layout.split("|")]
    table.select(pl.concat_str(fields, separator="|")).write_csv(
        stream, include_header=False, quote_style="never"
    )


def _write_atoms(
    stream: IO[bytes], numbers: np.ndarray, terms: pl.Series, first: np.ndarray, **rest: object
) -> None:
    status = pl.Series(["S", "P"]).gather(first.astype(int))
    _write(
        stream,
        "cui|lat|ts|L0000001|PF|S0000001|Y|A00000001||||sab|PT|code|term|0|N|256|",
        cui=_cui(numbers),
        ts=status,
        term=terms,
        **rest,
    )


def _write_links(stream: IO[bytes], children: np.ndarray, parents: np.ndarray, source: str) -> None:
    # A release has every link twice, among many rows of other relations.
    for relation, one, other in (
        ("PAR", children, parents),
        ("CHD", parents, children),
        *[("RO", children, parents)] * 4,
    ):
        _write(
            stream,
            f"one|A00000001|AUI|{relation}|other|A00000002|AUI||R000000001||{source}|{source}|||N||",
            one=_cui(one),
            other=_cui(other),
        )


def generate(folder: Path, size: int = CONCEPTS) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random, mesh = np.random.default_rng(0), read_default_mesh()
    core = mesh.concepts.with_row_index()
    words = core["terms"].explode().str.to_lowercase().str.extract_all(r"[a-z]{3,}").explode().drop_nulls()
    descriptors = core.filter(pl.col("id").str.starts_with("D"))["index"].to_numpy()
    with (
        (folder / "MRCONSO.RRF").open("wb") as atoms,
        (folder / "MRREL.RRF").open("wb") as links,
        (folder / "MRSTY.RRF").open("wb") as types,
    ):
        rows = core.explode("terms")
        _write_atoms(
            atoms,
            rows["index"].to_numpy(),
            rows["terms"],
            (rows["terms"] == rows["name"]).to_numpy(),
            lat="ENG",
            sab="MSH",
            code=rows["id"],
        )
        _write_links(links, *mesh.numbered_links, "MSH")
        branch = core["types"].list.first().str.slice(0, 1).replace_strict(_TYPES, default="T170")
        _write(types, "cui|tui|A1|Type|AT00000001||", cui=_cui(core["index"].to_numpy()), tui=branch)
        for start in range(len(core), size, _PIECE):
            own = np.arange(start, min(start + _PIECE, size))
            numbers = np.repeat(own, _ATOMS_EACH)
            first = np.arange(len(numbers)) % _ATOMS_EACH == 0
            lengths = random.integers(2, 8, len(numbers))
            drawn = pl.DataFrame(
                {
                    str(at): words.gather(random.integers(len(words), size=len(numbers))).set(
                        pl.Series(lengths <= at), None
                    )
                    for at in range(7)
                }
            )
            terms = drawn.select(pl.concat_str(pl.all(), separator=" ", ignore_nulls=True)).to_series()
            language = pl.Series(["SPA", "ENG"]).gather(
                (first | (random.random(len(numbers)) < 0.6)).astype(int)
            )
            source = random.integers(3, size=len(numbers))
            sources = pl.Series(["SNOMEDCT_US", "NCI", "MEDCIN"]).gather(source)
            _write_atoms(
                atoms,
                numbers,
                terms,
                first,
                lat=language,
                sab=sources,
                code=pl.Series(numbers * 3 + source).cast(pl.String),
            )
            _write(
                types,
                "cui|tui|A1|Type|AT00000001||",
                cui=_cui(own),
                tui=pl.Series(list(_TYPES.values())).gather(random.integers(len(_TYPES), size=len(own))),
            )
            children = np.repeat(
                own, np.where(random.random(len(own)) < 0.002, 20, random.choice([1, 1, 2, 3], len(own)))
            )
            earlier = len(core) + (random.random(len(children)) ** 3 * (children - len(core))).astype(int)
            parents = np.where(
                random.random(len(children)) < 0.3, random.choice(descriptors, len(children)), earlier
            )
            _write_links(links, children, parents, "SNOMEDCT_US")
            back = random.random(len(children)) < 0.0005
            _write_links(links, np.append(parents[back], own[:5]), np.append(children[back], own[:5]), "NCI")


if __name__ == "__main__":
    generate(Path(sys.argv[1]), *map(int, sys.argv[2:]))
