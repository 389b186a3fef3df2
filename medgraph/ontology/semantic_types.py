"""Named sets of semantic types: UMLS type ids, and the MeSH branches that stand in for them."""

import re
from collections.abc import Collection, Iterable, Sequence

from medgraph.errors import InputError

_KINDS = {
    "anatomy": "A T017 T018 T021 T022 T023 T024 T025 T026 T029 T030 T031",
    "organism": "B T004 T005 T007 T194 T204",
    "disease": "C F03 T019 T020 T033 T037 T046 T047 T048 T049 T050 T184 T190 T191",
    "chemical": "D T103 T104 T109 T114 T116 T120 T121 T122 T123 T125 T126 T127 T129 T130 T131 T195 T196 "
    "T197 T200",
    "procedure": "E01 E02 E03 E04 E06 T034 T059 T060 T061",
    "function": "F01 F02 G03 G04 G06 G07 G08 G09 G10 G11 G12 G13 G14 T039 T040 T041 T042 T043",
}
NAMED_SETS = {name: tuple(codes.split()) for name, codes in _KINDS.items()}
NAMED_SETS["medical"] = tuple(code for codes in _KINDS.values() for code in codes.split())

_CODE = re.compile(r"T\d{3}|[A-NVZ](\d\d)?")


def resolve(wanted: Iterable[str], known: Iterable[str] = ()) -> frozenset[str]:
    """The codes meant by set names, UMLS type ids, MeSH branches, or a vocabulary's own `known` types."""
    own = {name.casefold(): name for name in known}
    codes: set[str] = set()
    for name in wanted:
        folded = name.strip().casefold()
        meant = {*NAMED_SETS.get(folded, ()), *([own[folded]] if folded in own else [])}
        if _CODE.fullmatch(folded.upper()):
            meant.add(folded.upper())
        if not meant:
            raise InputError(
                f"{name!r} is not a semantic type. Use a UMLS type such as T047, a MeSH branch such as "
                f"C or F03, or one of: {', '.join(NAMED_SETS)}."
            )
        codes |= meant
    return frozenset(codes)


def check_filter(wanted: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a user's filter that a vocabulary with the `known` types cannot apply, such as T047 on MeSH."""
    known = set(known)
    for name in wanted:
        if not _can_tell(resolve([name], known), known, named_set=name.strip().casefold() in NAMED_SETS):
            raise InputError(f"This vocabulary cannot tell the type {name!r}. {_advice(known)}")


def _scheme(name: str) -> str:
    if not _CODE.fullmatch(name):
        return "own"
    return "UMLS" if name.startswith("T") else "MeSH"


def _can_tell(codes: frozenset[str], known: Collection[str], named_set: bool) -> bool:
    """A named set suits a vocabulary without types too, whose concepts all pass."""
    if not known:
        return named_set
    return bool(set(map(_scheme, codes)) & set(map(_scheme, known)))


def _advice(known: Collection[str]) -> str:
    schemes, sets = set(map(_scheme, known)), ", ".join(NAMED_SETS)
    if "MeSH" in schemes:
        return f"Use a MeSH branch such as C or F03, or one of: {sets}."
    if "UMLS" in schemes:
        return f"Use a UMLS type such as T047, or one of: {sets}."
    return (
        f"Its types are: {', '.join(sorted(known))}."
        if known
        else "It has no types, so leave the filter out."
    )


def passes(types: Sequence[str], codes: frozenset[str]) -> bool:
    """Whether a concept with these types passes a filter. One without types passes every filter."""
    return not types or any(name in codes or (name[0] in codes and name[1:].isdigit()) for name in types)


def broad_kind(name: str) -> str:
    """The named set that a type belongs to, or else the type itself."""
    return next((kind for kind in _KINDS if passes([name], frozenset(NAMED_SETS[kind]))), name)
