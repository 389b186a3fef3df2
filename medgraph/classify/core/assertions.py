"""How the classifiers tell "diabetes" from "no diabetes": each flag gives a word or concept another key."""

from functools import cache

import numpy as np

from medgraph._util.arrays import MIX, hash_strings
from medgraph.extract.flags import FLAGS

# A word has one assertion: the first of these flags whose scope it lies in, or else none.
PLAIN = "affirmed"
ASSERTIONS = (PLAIN, *(flag.name for flag in sorted(FLAGS, key=lambda flag: flag.affirmed)))
IS_AFFIRMED = np.array(
    [name == PLAIN or name in {f.name for f in FLAGS if f.affirmed} for name in ASSERTIONS]
)

# Concepts' numbers lie below this and hashed keys above it, so that one matrix can hold both.
FIRST_HASHED = 1 << 30


def assertions_of(flags: dict[str, np.ndarray]) -> np.ndarray:
    """For words or mentions, their places in `ASSERTIONS`."""
    assertions = np.zeros(len(next(iter(flags.values()))), np.int8)
    for name in reversed(ASSERTIONS[1:]):
        assertions[flags[name]] = ASSERTIONS.index(name)
    return assertions


@cache
def salts() -> np.ndarray:
    """What each assertion adds to a hash. It comes from the name, so a new flag changes no saved model."""
    return np.append(np.uint64(0), hash_strings(ASSERTIONS[1:]))


def key_of(hashes: np.ndarray) -> np.ndarray:
    """A 64-bit hash as the column of a wide matrix."""
    return (hashes >> np.uint64(34)).astype(np.int32)


def flagged_keys(concepts: np.ndarray, flag: str) -> np.ndarray:
    return key_of((concepts.astype(np.uint64) + salts()[ASSERTIONS.index(flag)]) * MIX)


def beside_concepts(keys: np.ndarray) -> np.ndarray:
    return (
        np.minimum(keys, FIRST_HASHED - 2) | FIRST_HASHED
    )  # the very last column lies outside a wide matrix
