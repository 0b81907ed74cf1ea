"""Which pairs have a game to begin, and which of them should go next."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from arena.tournaments.rounds import Group
from arena.tournaments.terms import Seed, by_seed

_LEAD_TIMES_RUNNING = 20
"""The fewer games are running, the longer the wait for one to end, so the further a pair may get ahead."""


class DuePairs:
    """A table of all pairs, as they are too many to list. No game of two goes ahead `without` one of them."""

    def __init__(self, entrants: int) -> None:
        self._due = np.zeros((entrants, entrants), bool)
        self._begun = np.zeros((entrants, entrants), np.int32)
        self._left = np.zeros(entrants, np.int64)
        """Each entrant's planned games, less those begun."""

    def __bool__(self) -> bool:
        return bool(self._due.any())

    def add_group(self, group: Group, seeds: list[Seed]) -> None:
        """Makes the group's games due between these of its members."""
        if len(seeds) == 2:  # A Swiss round has hundreds of these, and indexing by lists is slow.
            self.mark((seeds[0], seeds[1]), due=True)
            for seed in seeds:
                self._left[seed] += group.games
            return
        self._left[seeds] += group.games * (len(seeds) - 1)
        self._due[np.ix_(seeds, seeds)] = True
        self._due[seeds, seeds] = False

    def mark(self, seeds: tuple[Seed, ...], due: bool) -> None:
        one, other = seeds
        self._due[one, other] = self._due[other, one] = due

    def count_begun(self, seeds: tuple[Seed, ...], games: int) -> None:
        for seed, opponent in seeds, seeds[::-1]:
            self._begun[seed, opponent] += games
            self._left[seed] -= games

    def with_entrant(self, seed: Seed) -> list[tuple[Seed, ...]]:
        return [by_seed(seed, other) for other in np.flatnonzero(self._due[seed]).tolist()]

    def entrants(self) -> list[Seed]:
        return np.flatnonzero(self._due.any(axis=1)).tolist()

    def paired_among(self, seeds: Collection[Seed], without: Collection[Seed]) -> set[Seed]:
        return set(np.flatnonzero(self._opponents_of(list(seeds))).tolist()).intersection(seeds)

    def choose(
        self, free: Mapping[Seed, int], running: int, without: Collection[Seed]
    ) -> Iterator[tuple[Seed, ...]]:
        """Pairs to fill the free slots. The caller counts and marks each before it takes the next.

        Whoever has most games left goes first, since it sets the finishing time, against the opponent that it
        has met least.
        """
        slots = np.zeros(len(self._left), np.int64)
        slots[list(free)] = list(free.values())
        ready = slots > 0
        ready &= self._opponents_of(np.flatnonzero(ready).tolist())
        missed = False
        while ready.any():
            one = int(np.where(ready, self._left, np.iinfo(np.int64).min).argmax())
            opponents = np.flatnonzero(self._due[one] & ready)
            if not len(opponents):
                ready[one] = False
                if missed:  # Many may be left with nobody to play, as when a gauntlet's seed 0 is full.
                    ready &= self._opponents_of(np.flatnonzero(ready).tolist())
                missed = True
                continue
            missed = False
            other = int(opponents[np.lexsort((-self._left[opponents], self._begun[one, opponents]))[0]])
            # When all else is busy, the two that have just finished would only ever play each other.
            # They wait for one more game to end, and can then change opponents.
            if running and slots[ready].sum() == 2 and self._is_ahead(one, other, list(free), running):
                return
            yield by_seed(one, other)
            running += 1
            for seed in one, other:
                slots[seed] -= 1
                ready[seed] = slots[seed] > 0

    def _opponents_of(self, seeds: list[Seed]) -> NDArray[np.bool]:
        return np.asarray(self._due[seeds].any(axis=0))

    def _is_ahead(self, one: Seed, other: Seed, present: list[Seed], running: int) -> bool:
        """Whether each has met the other clearly more often than most of its opponents that are present."""
        level = self._begun[one, other] - max(2, _LEAD_TIMES_RUNNING / running)
        return all(
            np.median(self._begun[seed, present][self._due[seed, present]]) <= level for seed in (one, other)
        )
