"""The rules of the language, as data that travels with each index."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Any, Self

from medgraph.errors import InputError

DATA = Path(__file__).parents[1] / "data"

_GREEK = dict(zip("αβγδκμ", ["alpha", "beta", "gamma", "delta", "kappa", "mu"], strict=True))
_PLAIN = str.maketrans({**_GREEK, "’": "'", "ʼ": "'", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l"})
_INVISIBLE = ("Mn", "Cf", "Cs")


@cache
def read_rules(name: str) -> dict[str, Any]:
    """Callers share the result, and must not change it."""
    import tomllib

    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


def fold(word: str) -> str:
    """Lower case, without accents, ligatures or invisible characters."""
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN)
    return "".join(part for part in parts if unicodedata.category(part) not in _INVISIBLE)


def phrases(listed: str) -> list[str]:
    """Spell out a list in which `a/b` is either word and `a?` may be left out."""
    return [
        " ".join(filter(None, words))
        for phrase in listed.split(",")
        for words in product(*(word.replace("?", "/").split("/") for word in phrase.split()))
    ]


def parse_short_forms(text: str, origin: str) -> dict[str, list[str]]:
    """Read lines of `form = meaning | another meaning`."""
    forms: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        form, _, meanings = line.partition("=")
        if not form.strip() or not meanings.strip():
            raise InputError(f"{origin}, line {number}: write it as `short form = meaning`.")
        forms.setdefault(form.strip(), []).extend(meaning.strip() for meaning in meanings.split("|"))
    return forms


def read_short_forms() -> dict[str, list[str]]:
    """The built-in list."""
    return parse_short_forms((DATA / "short_forms.txt").read_text("utf-8"), "short_forms.txt")


def read_fallbacks() -> dict[str, list[str]]:
    listed = parse_short_forms((DATA / "fallbacks.txt").read_text("utf-8"), "fallbacks.txt")
    return {wording: meanings for wordings, meanings in listed.items() for wording in wordings.split(", ")}


class Language:
    def __init__(self, rules: dict[str, Any]) -> None:
        self.rules = rules
        self.function_words = frozenset(rules["function_words"].split())
        self.abbreviated = frozenset(rules["abbreviated"].split())
        self.prefixes = rules["prefixes"].split()
        self.confusable = rules["confusable"].split()
        self.alike = [set(letters) for letters in rules["alike"].split()]

    @classmethod
    def english(cls) -> Self:
        return cls(read_rules("english"))

    def spell(self, folded: Sequence[str]) -> list[str]:
        """Each word in the singular and in American spelling."""
        return _rewrite(folded, self.rules["spelling"])

    def generalise(self, spelled: Sequence[str]) -> list[str]:
        """The form that each word shares with its adjective, its Latin plural and its equivalents."""
        forms = _rewrite(spelled, self.rules["forms"])
        return list(map(self._equivalents.get, forms, forms))

    def roots(self, general: Sequence[str]) -> list[str]:
        """What each word shares with all that may stand for it in a paraphrase."""
        stems = self._stems(general)
        return list(map(self._same_root.get, stems, stems))

    def _stems(self, general: Sequence[str]) -> list[str]:
        # Read backwards, an ending comes first in its line, so the engine need not search for it.
        lines = "\n".join([*general, ""])[::-1]
        return self._ending.sub("\n", lines)[::-1].split("\n")[:-1]

    @cached_property
    def _ending(self) -> re.Pattern[str]:
        endings = sorted(self.rules["endings"].split(), key=len, reverse=True)
        whole = "|".join(word[::-1] for word in self.rules["whole_words"].split())
        return re.compile(
            f"\n(?!(?:{whole})\\b)(?:{'|'.join(ending[::-1] for ending in endings)})(?=\\w{{3}})"
        )

    @cached_property
    def _same_root(self) -> dict[str, str]:
        groups = [line.split() for line in self.rules["same_root"].splitlines()]
        stems = iter(self._stems(self.generalise([word for group in groups for word in group])))
        groups = [[next(stems) for _ in group] for group in groups]
        return {stem: group[0] for group in groups for stem in group}

    @cached_property
    def _equivalents(self) -> dict[str, str]:
        groups = [line.split() for line in self.rules["equivalents"].splitlines()]
        forms = iter(_rewrite([word for group in groups for word in group], self.rules["forms"]))
        groups = [[next(forms) for _ in group] for group in groups]
        return {word: group[0] for group in groups for word in group}


def _rewrite(words: Sequence[str], rules: list[list[str]]) -> list[str]:
    # One pass of each rule over all the words costs far less than each rule on each word.
    lines = "\n".join(["", *words, ""])
    for pattern, replacement in rules:
        lines = re.sub(pattern, replacement, lines)
    return lines.split("\n")[1:-1]
