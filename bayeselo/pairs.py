"""Who met whom: a graph on numbered players."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Floats, Ints, sum_by


@dataclass(frozen=True, eq=False)
class Pairs:
    """Each pair that met, once, with `first` < `second`, sorted by `first` and then `second`."""

    players: int
    first: Ints
    second: Ints

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def row_starts(self) -> Ints:
        """Where each player's pairs start: i is first from `row_starts[i]` up to `row_starts[i + 1]`."""
        return np.searchsorted(self.first, np.arange(self.players + 1))

    def sum_by_player(self, for_first: Floats, for_second: Floats) -> Floats:
        totals = sum_by(self.second, for_second, self.players)
        leading = np.flatnonzero(np.diff(self.row_starts))
        totals[leading] += np.add.reduceat(for_first, self.row_starts[leading])
        return totals

    def gaps(self, values: Floats) -> Floats:
        return values.take(self.first) - values.take(self.second)

    @cached_property
    def groups(self) -> Ints:
        """Each player's connected group, numbered from the largest.

        Done here because importing SciPy's graph routines takes longer than rating most files.
        """
        root = np.arange(self.players)
        one, other = self.first, self.second
        while len(one):
            np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
            while not np.array_equal(shortcut := root[root], root):
                root = shortcut
            one, other = root[one], root[other]
            apart = one != other
            one, other = one[apart], other[apart]
        _, labels, sizes = np.unique(root, return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-sizes, kind="stable"))[labels]

    @cached_property
    def group_sizes(self) -> Ints:
        return np.bincount(self.groups)

    def centred(self, values: Floats) -> Floats:
        """The values, less the mean of each player's group."""
        means = sum_by(self.groups, values, len(self.group_sizes)) / self.group_sizes
        return values - means[self.groups]

    def within(self, members: Ints, chosen: Ints) -> "Pairs":
        """The chosen pairs, with their players renumbered by position in the sorted `members`."""
        first, second = (np.searchsorted(members, side[chosen]) for side in (self.first, self.second))
        return Pairs(len(members), first, second)


def who_played(names: tuple[Any, ...], first: Ints, second: Ints) -> tuple[tuple[Any, ...], Pairs]:
    """The names that are in some pair, and the pairs with only those numbered."""
    played = np.zeros(len(names), bool)
    played[first] = played[second] = True
    if not played.all():
        names = tuple(name for name, kept in zip(names, played, strict=True) if kept)
        numbers = np.cumsum(played) - 1
        first, second = numbers[first], numbers[second]
    return names, Pairs(len(names), first, second)


def merged(old: Pairs, old_counts: Floats, new: Pairs, new_counts: Floats) -> tuple[Pairs, Floats]:
    """The pairs of both, with their columns of counts added."""
    old_keys, new_keys = (pairs.first * new.players + pairs.second for pairs in (old, new))
    places = np.searchsorted(old_keys, new_keys)
    known = np.append(old_keys, -1)[places] == new_keys
    if known.all():
        pairs, counts = old, old_counts.copy()
    else:
        fresh = ~known
        first = np.insert(old.first, places[fresh], new.first[fresh])
        second = np.insert(old.second, places[fresh], new.second[fresh])
        pairs, counts = Pairs(new.players, first, second), np.insert(old_counts, places[fresh], 0, axis=1)
        places = places + np.cumsum(fresh) - fresh
    counts[:, places] += new_counts
    return pairs, counts


def numbered(white: NDArray[Any], black: NDArray[Any]) -> tuple[tuple[Any, ...], Ints, Ints]:
    """The names in two columns, and each column as positions among them."""
    if len(white) and white.dtype.kind in "iu" and black.dtype.kind in "iu":
        lowest, highest = min(white.min(), black.min()), int(max(white.max(), black.max()))
        if lowest >= 0 and highest < 2 * len(white):
            whites, blacks = (side.astype(np.int64, copy=False) for side in (white, black))
            return tuple(range(highest + 1)), whites, blacks
    seats = white.tolist() + black.tolist()
    numbers = {name: number for number, name in enumerate(dict.fromkeys(seats))}
    positions = np.fromiter(map(numbers.__getitem__, seats), np.int64, len(seats))
    return tuple(numbers), positions[: len(white)], positions[len(white) :]
