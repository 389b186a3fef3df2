"""Tests on arrays of flag bits, such as a word's shape or the gap before it."""

import numpy as np


def has(bits: np.ndarray, flags: int) -> np.ndarray:
    """Where at least one of the flags is set."""
    return np.asarray(bits & flags != 0)


def lacks(bits: np.ndarray, flags: int) -> np.ndarray:
    """Where none of the flags is set."""
    return np.asarray(bits & flags == 0)
