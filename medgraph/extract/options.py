"""The choices that decide what is extracted. A dataset and a model each remember theirs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from medgraph.errors import InputError

ENGINES = ("builtin", "quickumls")
SIMILARITIES = ("jaccard", "cosine", "dice", "overlap")


@dataclass(frozen=True)
class ExtractOptions:
    """What to extract.

    Parameters
    ----------
    types : sequence of str, optional
        The semantic types to keep: named sets such as `medical`, UMLS type ids or MeSH branches.
    keep_sections : sequence of str, optional
        The only sections of a note to read.
    drop_sections : sequence of str, optional
        The sections to leave out.
    short_forms : mapping of str to sequence of str, optional
        Your own short forms, each with the terms that it may mean.
    spelling : bool, default True
        Whether misspellings are corrected.
    engine : {"builtin", "quickumls"}, default "builtin"
        What matches the terms.
    quickumls_index : str, optional
        The folder of an existing QuickUMLS index.
    similarity : {"jaccard", "cosine", "dice", "overlap"}, default "jaccard"
        QuickUMLS's measure.
    threshold : float, default 0.7
        QuickUMLS's least similarity.
    window : int, default 5
        QuickUMLS's longest match, in words.
    nested : bool, default False
        Also give the terms inside a longer one, such as "pain" in "chest pain".
    """

    types: Sequence[str] = ()
    keep_sections: Sequence[str] = ()
    drop_sections: Sequence[str] = ()
    short_forms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    spelling: bool = True
    engine: str = "builtin"
    quickumls_index: str | None = None
    similarity: str = "jaccard"
    threshold: float = 0.7
    window: int = 5
    nested: bool = False

    def __post_init__(self) -> None:
        for name in ("types", "keep_sections", "drop_sections"):
            object.__setattr__(self, name, _as_tuple(getattr(self, name)))
        forms = {form: _as_tuple(meanings) for form, meanings in self.short_forms.items()}
        object.__setattr__(self, "short_forms", forms)
        for name, allowed in (("engine", ENGINES), ("similarity", SIMILARITIES)):
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose from: {', '.join(allowed)}.")
        if self.nested and self.engine != "builtin":
            raise InputError("Nested terms need the built-in extractor. Leave out QuickUMLS or `nested`.")
        if not 0 < self.threshold <= 1 or self.window < 1:
            raise InputError("QuickUMLS needs a threshold above 0 and up to 1, and a window of 1 or more.")


def _as_tuple(value: str | Sequence[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)
