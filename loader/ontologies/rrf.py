"""The UMLS's Rich Release Format, and MedGen's variant of it: plain, gzipped, zipped or split into parts."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import polars as pl

from medgraph._util.progress import log
from medgraph.errors import InputError
from medgraph.loader.streams import LONGEST_LINE, open_bytes
from medgraph.ontology.records import LINK_SCHEMA, TIDY_LISTS, Ontology, Source

_COLUMNS = {
    "MRCONSO": "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
    "MRREL": "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF",
    "MRSTY": "CUI TUI STN STY ATUI CVF",
    "MGCONSO": "CUI TS STT ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SUPPRESS",
    "MGREL": "CUI1 AUI1 STYPE1 REL CUI2 AUI2 RELA RUI SAB SL SUPPRESS",
    "MGSTY": "CUI TUI STN STY ATUI",
}
_SOURCES = {
    "MR": Source("UMLS", "UMLS Metathesaurus, U.S. National Library of Medicine", restricted=True),
    "MG": Source("MedGen", "MedGen, U.S. National Center for Biotechnology Information", restricted=True),
}
# Sources whose parent links mean is-a. Those of the others also mean part-of, chapter-of and the like.
STRICT_HIERARCHIES = ("SNOMEDCT_US", "MSH", "NCI", "HPO", "MONDO")
# RxNorm has no parent links. Its RB and RN rows with these attributes mean is-a, and are always strict.
_BROADER, _NARROWER = ("inverse_isa", "has_tradename"), ("isa", "tradename_of")
_BLOCK = 16 << 20
_PART = re.compile(r"(M[RG](?:CONSO|REL|STY))\.RRF(\.(?!GZ)[A-Z]{2})?(\.GZ)?")

_Path = Path | zipfile.Path


@dataclass(frozen=True)
class RrfFilters:
    """Languages (LAT) and source vocabularies (SAB). `all` lifts a filter."""

    languages: Sequence[str] = ()
    term_sources: Sequence[str] = ()
    hierarchy_sources: Sequence[str] = ()


def release_files(folder: _Path) -> dict[str, list[_Path]]:
    """Each table's file, or its parts in order."""
    tables: dict[str, dict[str, _Path]] = {}
    entries: list[_Path] = [*folder.iterdir()]
    for path in sorted(entries, key=lambda path: path.name.upper(), reverse=True):
        if found := _PART.fullmatch(path.name.upper()):
            tables.setdefault(found[1], {})[found[2] or ""] = path  # the plain file wins over its .gz
    files = {}
    for name, parts in tables.items():
        suffixes = [""] if "" in parts else sorted(parts)
        expected = [f".{chr(65 + at // 26)}{chr(65 + at % 26)}" for at in range(len(parts))]
        if suffixes not in ([""], expected):
            gap = next(suffix for suffix in expected if suffix not in parts)
            raise InputError(f"{folder} lacks the part {name}.RRF{gap.lower()}. Copy all the parts.")
        files[name] = [parts[suffix] for suffix in suffixes]
    return files


def read_zipped_rrf(path: Path, filters: RrfFilters) -> Ontology:
    """A release as NLM offers it for download, read without unpacking its many gigabytes."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [PurePosixPath(name) for name in archive.namelist()]
            folders = {member.parent for member in members if _PART.fullmatch(member.name.upper())}
            if len(folders) == 1:
                return read_rrf(zipfile.Path(archive).joinpath(*folders.pop().parts), filters)
    except zipfile.BadZipFile:
        raise InputError(f"{path} is cut off or damaged. Copy or download it again.") from None
    except NotImplementedError:  # a method of compression that Python lacks
        members = []
    if any(member.suffix.lower() == ".nlm" for member in members):
        raise InputError(
            f"{path} is the UMLS's full release, whose tables are packed twice. Unzip it, then unzip its "
            "*-meta.nlm files (they are zip archives) into one folder, and load the META folder that appears."
        )
    raise InputError(f"Unzip {path}, and name the file or the one release's folder that it holds.")


def read_rrf(folder: _Path, filters: RrfFilters) -> Ontology:
    files = release_files(folder)
    family = "MR" if "MRCONSO" in files else "MG"
    if f"{family}CONSO" not in files:
        raise InputError(f"{folder} has no MRCONSO.RRF or MGCONSO.RRF. Name the release's META folder.")
    for table, lost in (("REL", "hierarchy"), ("STY", "semantic types")):
        if family + table not in files:
            log.warning("%s has no %s%s.RRF, so the concepts get no %s.", folder, family, table, lost)

    def blocks(table: str, *columns: str) -> Iterator[pl.DataFrame]:
        return _blocks(files.get(family + table, []), _COLUMNS[family + table].split(), columns)

    wanted = (
        "CUI",
        "TS",
        "STT",
        "ISPREF",
        "SAB",
        "CODE",
        "STR",
        "SUPPRESS",
        *(["LAT"] if family == "MR" else []),
    )
    links = _links(blocks("REL", "CUI1", "REL", "CUI2", "RELA", "SAB", "SUPPRESS"), filters.hierarchy_sources)
    types = pl.concat(
        [pl.DataFrame(schema={"CUI": pl.String, "TUI": pl.String}), *blocks("STY", "CUI", "TUI")]
    )
    concepts = _concepts(_whole_concepts(blocks("CONSO", *wanted)), types, filters)
    return Ontology.from_tables(_SOURCES[family], concepts, links, tidy=True)


def _whole_concepts(blocks: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Blocks that end with a concept's last atom, if the file is in the order of its release."""
    held: list[pl.DataFrame] = []
    for block in blocks:
        atoms = pl.concat([*held, block])
        is_last = pl.col("CUI") == pl.col("CUI").last()
        held = [atoms.filter(is_last)]
        yield atoms.filter(~is_last)
    yield from held


def _chosen(given: Sequence[str]) -> list[str] | None:
    names = [name.strip().upper() for name in given]
    return None if not names or "ALL" in names else names


def _check_present(chosen: list[str] | None, present: set[str], what: str) -> None:
    if absent := [name for name in chosen or [] if name not in present]:
        raise InputError(
            f"The release has no {what} {absent[0]}. It has: {', '.join(sorted(present)) or 'none'}."
        )


def _concepts(blocks: Iterator[pl.DataFrame], types: pl.DataFrame, filters: RrfFilters) -> pl.DataFrame:
    chosen = {"LAT": _chosen(filters.languages or ["ENG"]), "SAB": _chosen(filters.term_sources)}
    present: dict[str, set[str]] = {"LAT": set(), "SAB": set()}
    rank = sum(
        (pl.col(column) != best).fill_null(True).cast(pl.UInt8) * weight
        for column, best, weight in (("LAT", "ENG", 8), ("TS", "P", 4), ("STT", "PF", 2), ("ISPREF", "Y", 1))
    )
    pieces = []
    for atoms in blocks:
        if "LAT" not in atoms.columns:
            atoms = atoms.with_columns(LAT=pl.lit("ENG"))
        for column in present:
            present[column].update(atoms[column].unique().drop_nulls())
        # SRC's atoms name vocabularies, not medical concepts.
        keep = (pl.col("SUPPRESS") == "N") & (pl.col("SAB") != "SRC") & pl.col("STR").is_not_null()
        atoms = atoms.filter(
            keep, *(pl.col(column).is_in(names) for column, names in chosen.items() if names)
        )
        code = (
            pl.when(pl.col("CODE").str.contains(":", literal=True))
            .then("CODE")
            .otherwise(pl.col("SAB") + ":" + pl.col("CODE"))
        )
        own_types = (
            types.filter(
                pl.col("CUI").is_between(
                    pl.lit(atoms["CUI"].min(), pl.String), pl.lit(atoms["CUI"].max(), pl.String)
                )
            )
            .group_by(id="CUI")
            .agg(types="TUI")
        )
        pieces.append(
            atoms.with_columns(
                rank=rank,
                code=pl.when(pl.col("CODE") != "NOCODE").then(code),
                uses=pl.len().over("CUI", "STR"),
            )
            .sort("CUI", "rank", "uses", "STR", descending=[False, False, True, False])
            .group_by(id="CUI", maintain_order=True)
            .agg(
                pl.col("rank").first(),
                name=pl.col("STR").first(),
                terms=pl.col("STR").unique(),
                codes=pl.col("code").drop_nulls().unique(),
            )
            .join(own_types, on="id", how="left", maintain_order="left")
            .with_columns(*TIDY_LISTS)
        )
    if not pieces:
        raise InputError("The release's file of concept names is empty.")
    _check_present(chosen["LAT"], present["LAT"], "language")
    _check_present(chosen["SAB"], present["SAB"], "source")
    return pl.concat(pieces)


def _links(blocks: Iterator[pl.DataFrame], sources: Sequence[str]) -> pl.DataFrame:
    # REL and RELA describe CUI2 as seen from CUI1.
    relation, attribute, source = pl.col("REL"), pl.col("RELA"), pl.col("SAB")
    # MeSH's supplementary records hang from the headings that they are mapped to.
    broader = attribute.is_in(_BROADER) | ((source == "MSH") & (attribute == "mapped_from"))
    narrower = attribute.is_in(_NARROWER) | ((source == "MSH") & (attribute == "mapped_to"))
    in_tree, upward = relation.is_in(["PAR", "CHD"]), relation.is_in(["PAR", "RB"])
    is_a = in_tree | ((relation == "RB") & broader) | ((relation == "RN") & narrower)
    schema: dict[str, Any] = {
        **LINK_SCHEMA,
        "SAB": pl.Categorical,
        "in_tree": pl.Boolean,
        "upward": pl.Boolean,
    }
    pieces = [pl.DataFrame(schema=schema)]
    for rows in blocks:
        pieces.append(
            rows.filter(is_a, pl.col("SUPPRESS").fill_null("N") == "N")
            .select(
                child=pl.when(upward).then("CUI1").otherwise("CUI2"),
                parent=pl.when(upward).then("CUI2").otherwise("CUI1"),
                SAB=source.cast(pl.Categorical),
                in_tree=in_tree,
                upward=upward,
            )
            .drop_nulls()
            .unique()
        )
    kinds = set(pl.concat(pieces).select("SAB", "in_tree", "upward").unique().rows())
    chosen = _hierarchy_sources(sources, {name for name, _, _ in kinds})
    wanted = pl.lit(False)
    for tree in (True, False):
        # Downward rows mirror the upward ones, and are needed only where a subset has dropped those.
        unmirrored = [name for name in chosen if (name, tree, True) not in kinds]
        wanted |= (pl.col("in_tree") == tree) & (pl.col("upward") | source.is_in(unmirrored))
    return pl.concat(
        [piece.filter(source.is_in(chosen), wanted).select(LINK_SCHEMA.names()) for piece in pieces]
    )


def _hierarchy_sources(given: Sequence[str], present: set[str]) -> list[str]:
    if given:
        chosen = _chosen(given)
        _check_present(chosen, present, "hierarchy from the source")
        return chosen or sorted(present)
    strict = [name for name in STRICT_HIERARCHIES if name in present]
    return [*strict, "RXNORM"] if strict else sorted(present)


def _blocks(parts: list[_Path], names: list[str], wanted: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Whole lines, a few megabytes at a time. A split file may be cut in the middle of a line."""
    rest, line = b"", 1
    for path in parts:
        log.info("Reading %s", path.name)
        with open_bytes(path) as stream:
            while fresh := stream.read(_BLOCK):
                block, newline, rest = (rest + fresh).rpartition(b"\n")
                if len(rest) > LONGEST_LINE:
                    raise _bad_line(path, line, len(names))
                if line == 1 and (block := block.removeprefix(b"\xef\xbb\xbf")).startswith(b"#"):
                    header, _, block = block.partition(b"\n")
                    names, line = header.decode(errors="replace").strip("#|\r").upper().split("|"), 2
                if block.strip():
                    yield _parse(block + newline, path, line, names, wanted)
                line += block.count(b"\n") + bool(block and newline)
    if rest.strip():
        yield _parse(rest + b"\n", parts[-1], line, names, wanted)


def _parse(
    block: bytes, path: _Path, first_line: int, names: list[str], wanted: Sequence[str]
) -> pl.DataFrame:
    if absent := [name for name in wanted if name not in names]:
        raise InputError(f"{path}, line 1: the header has no column {absent[0]}.")
    codes = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    fields = np.diff(np.searchsorted(np.flatnonzero(codes == ord("|")), ends), prepend=0)
    blank = np.diff(ends, prepend=-1) <= 2
    if len(wrong := np.flatnonzero((fields != len(names)) & ~blank)):
        raise _bad_line(path, first_line + int(wrong[0]), len(names))
    try:
        block.decode()
    except UnicodeDecodeError as error:
        line = first_line + block.count(b"\n", 0, error.start)
        raise InputError(
            f"{path}, line {line}: it is not UTF-8 text. Copy the file again from the release."
        ) from None
    schema = dict.fromkeys([*names, "end"], pl.String)
    table = pl.scan_csv(
        block.lstrip(b"\r\n"), separator="|", has_header=False, quote_char=None, schema=schema
    )
    return table.select(wanted).collect().drop_nulls(wanted[0])


def _bad_line(path: _Path, line: int, fields: int) -> InputError:
    return InputError(
        f"{path}, line {line}: expected {fields} fields that each end with `|`. "
        "The file is cut off or is not this table; copy it again from the release."
    )
