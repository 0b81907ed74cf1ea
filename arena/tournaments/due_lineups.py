"""Which listed lineups have a game to begin, and which of them should go next."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from arena.tournaments.terms import Seed
from bayeselo.arrays import Ints


class DueLineups:
    """A row for each set of entrants that has been given games. `DuePairs` does this for unlisted pairs."""

    def __init__(self, entrants: int, sides: int) -> None:
        self._rows: dict[tuple[Seed, ...], int] = {}
        self._members = np.zeros((1, sides), np.int64)
        self._due = np.zeros(1, bool)
        self._left = np.zeros(entrants, np.int64)
        """Each entrant's planned games, less those begun."""

    def __bool__(self) -> bool:
        return bool(self._due.any())

    def mark(self, seeds: tuple[Seed, ...], due: bool) -> None:
        row = self._rows.setdefault(seeds, len(self._rows))
        if row == len(self._due):
            self._members = np.pad(self._members, [(0, row), (0, 0)])
            self._due = np.pad(self._due, (0, row))
        self._members[row], self._due[row] = seeds, due

    def count_begun(self, seeds: tuple[Seed, ...], games: int) -> None:
        for seed in seeds:
            self._left[seed] -= games

    def with_entrant(self, seed: Seed) -> list[tuple[Seed, ...]]:
        return list(map(tuple, self._members[self._due & (self._members == seed).any(axis=1)].tolist()))

    def entrants(self) -> list[Seed]:
        return np.flatnonzero(np.bincount(self._members[self._due].ravel())).tolist()

    def paired_among(self, seeds: Collection[Seed], without: Collection[Seed]) -> set[Seed]:
        members = self._members[self._playable(np.flatnonzero(self._due), seeds, without)]
        return set(np.flatnonzero(np.bincount(members.ravel())).tolist()).difference(without)

    def choose(
        self, free: Mapping[Seed, int], running: int, without: Collection[Seed]
    ) -> Iterator[tuple[Seed, ...]]:
        """Lineups to fill the free slots. The caller counts and marks each before it takes the next.

        Those with most games left go first, since they set the finishing time.
        """
        slots = {seed: count for seed, count in free.items() if count > 0 and seed not in without}
        rows = np.flatnonzero(self._due)
        while len(rows := self._playable(rows[self._due[rows]], slots, without)):
            members = self._members[rows]
            seeds = tuple(members[self._left[members].sum(axis=1).argmax()].tolist())
            yield seeds
            for seed in slots.keys() & seeds:
                slots[seed] -= 1
                if not slots[seed]:
                    del slots[seed]

    def _playable(self, rows: Ints, seeds: Collection[Seed], without: Collection[Seed]) -> Ints:
        """The rows that need only these entrants, if the games go ahead `without` those others."""
        there, missing = self._mask(seeds), self._mask(without)
        for side in self._members.T:
            rows = rows[(there | missing)[side[rows]]]
        players = np.count_nonzero(~missing[self._members[rows]], axis=1)
        return rows.compress(players >= min(2, self._members.shape[1]))

    def _mask(self, seeds: Collection[Seed]) -> NDArray[np.bool]:
        mask = np.zeros(len(self._left), bool)
        mask[list(seeds)] = True
        return mask
