"""Names for the array types used throughout."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


def sum_by(index: Ints, values: Floats | Ints, size: int) -> Floats:
    """The sum of the values that share each index from 0 to `size` - 1."""
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def split_by(labels: Ints) -> list[Ints]:
    """The positions that hold each distinct label, lowest label first."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
