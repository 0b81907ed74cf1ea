"""A tournament in play. Every call is quick: slow work is done on a `Snapshot`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from arena.tournaments.due_lineups import DueLineups
from arena.tournaments.due_pairs import DuePairs
from arena.tournaments.games import GameKey, Outcome, is_playable
from arena.tournaments.history import History
from arena.tournaments.knockout import Knockout
from arena.tournaments.rounds import Pairing, Round, pairings_in
from arena.tournaments.snapshot import Snapshot
from arena.tournaments.systems import system_for
from arena.tournaments.terms import Seed, TournamentTerms, by_lot


class Tournament:
    def __init__(
        self,
        terms: TournamentTerms,
        rounds: Iterable[Round] = (),
        outcomes: Mapping[GameKey, Outcome] | None = None,
        running: Iterable[GameKey] = (),
        withdrawn: Iterable[Seed] = (),
    ) -> None:
        """Begins a tournament, or restores one from what was stored. Rounds and withdrawals come in order.

        Raises a `Refusal` if the terms cannot work.
        """
        self.terms = terms
        self._system = system_for(terms)
        self._history = History(terms, [], dict(outcomes or {}), set(running), list(dict.fromkeys(withdrawn)))
        self._history.running.difference_update(self._history.outcomes)
        self._due = DuePairs(terms.entrants) if terms.sides == 2 else DueLineups(terms.entrants, terms.sides)
        self._missing = set(self._history.withdrawn)
        """Those without whom games go ahead."""
        self._groups: list[list[tuple[int, frozenset[Seed], int]]] = [[] for _ in range(terms.entrants)]
        """Each entrant's groups, as round, members and games. A round robin has too many pairs to list."""
        self._listed: defaultdict[tuple[Seed, ...], dict[int, Pairing]] = defaultdict(dict)
        """The pairings that are in no group, by their seeds and round."""
        self._taken_below: dict[tuple[int, tuple[Seed, ...]], int] = {}
        """Where to start looking for a pairing's next game."""
        for planned in rounds:
            self.add_round(planned)
        taken = [*self._history.outcomes, *self._history.running]
        for key in taken:
            self._due.count_begun(key.seeds, 1)
        for seeds in {key.seeds for key in taken}:
            self._mark(seeds)

    @property
    def needs_round(self) -> bool:
        """Whether play waits for `add_round(snapshot().next_round())`, as it does at the start."""
        return not (self._history.fully_planned or self._history.running or self._due)

    @property
    def is_over(self) -> bool:
        return self._history.fully_planned and not (self._history.running or self._due)

    def snapshot(self, *, is_finished: bool = False) -> Snapshot:
        """Once it `is_finished`, a knockout's open pairings are decided on their points so far."""
        return Snapshot(self._system, self._history.copy(is_finished=is_finished))

    def add_round(self, planned: Round) -> None:
        """Takes up a stored plan. One that it already has changes nothing."""
        rounds, withdrawn = self._history.rounds, set(self._history.withdrawn)
        if rounds[planned.number - 1 : planned.number] == [planned]:
            return
        if planned.number != len(rounds) + 1 or self._history.fully_planned:
            raise ValueError(f"round {planned.number} is not the next to be planned")
        rounds.append(planned)
        for group in planned.groups:
            members = frozenset(group.seeds)
            for seed in members:
                self._groups[seed].append((planned.number, members, group.games))
            assert isinstance(self._due, DuePairs)
            self._due.add_group(group, list(members - withdrawn))
        for pairing in pairings_in(planned.number, planned.laps):
            self._due.count_begun(pairing.seeds, -pairing.games)
            self._list(pairing)
        self._follow(range(self.terms.entrants))

    def start_games(self, free: Mapping[Seed, int], limit: int | None = None) -> list[GameKey]:
        """The games to start now, given each present entrant's free slots, with 0 for a busy one.

        They count as running until each is given to `record` or `release`.
        """
        return [self.begin(key) for key in islice(self.next_games(free), limit)]

    def next_games(self, free: Mapping[Seed, int]) -> Iterator[GameKey]:
        """The games for these free slots, in order. Give each to `begin` before taking the next."""
        for seeds in self._due.choose(free, len(self._history.running), self._missing):
            yield next(self._due_games(seeds))

    def begin(self, key: GameKey) -> GameKey:
        self._history.running.add(key)
        self._due.count_begun(key.seeds, 1)
        self._mark(key.seeds)
        return key

    def opening(self, key: GameKey) -> int:
        """A number that the games of a lap share. Two entrants' colour pairs have consecutive ones."""
        *_, lap = key.lap
        if len(key.lineup) != 2:
            return by_lot(self.terms.lot, "opening", key.round) + lap
        earlier = sum(pairing.games for pairing in self._planned(key.seeds) if pairing.round < key.round)
        return by_lot(self.terms.lot, "opening", *key.seeds) + earlier // 2 + lap

    def go_on_without(self, seeds: Collection[Seed]) -> None:
        """From now on, games that can go ahead without these absent entrants do so, and no others'."""
        self._missing = {*seeds, *self._history.withdrawn}

    def absent_from(self, key: GameKey) -> tuple[int, ...]:
        """The sides that are out from the start, if the game begins now."""
        if not key.is_playable_without(self._missing):
            return ()
        return tuple(side for side, seed in enumerate(key.lineup) if seed in self._missing)

    def record(self, key: GameKey, outcome: Outcome) -> None:
        """Settles a game, by its result or a forfeit. The same news again changes nothing.

        Raises `ValueError` for a game that was never planned, or has another outcome and was not released.
        """
        history = self._history
        if key in history.outcomes:
            if history.outcomes[key] != outcome:
                raise ValueError(f"{key} already has the outcome {history.outcomes[key]}")
            return
        if key not in history.running:
            if not any(pairing.has(key) for pairing in self._pairings(key.seeds)):
                raise ValueError(f"{key} is no game of this tournament")
            self._due.count_begun(key.seeds, 1)
        history.running.discard(key)
        history.outcomes[key] = outcome
        self._changed(key)

    def release(self, key: GameKey) -> None:
        """Makes a game due again: one that was not taken up, was aborted or failed, or has been voided."""
        if self._history.is_taken(key):
            self._history.running.discard(key)
            self._history.outcomes.pop(key, None)
            self._due.count_begun(key.seeds, -1)
            self._taken_below.pop((key.round, key.seeds), None)
            self._changed(key)

    def withdraw(self, seed: Seed) -> None:
        """The entrant forfeits its planned games that have not begun, and is in no later plan."""
        if not 0 <= seed < self.terms.entrants:
            raise ValueError(f"there is no seed {seed}")
        if seed not in self._history.withdrawn:
            self._history.withdrawn.append(seed)
            self._missing.add(seed)
            for seeds in self._due.with_entrant(seed):
                self._mark(seeds)
            self._follow([seed])

    def due_with(self, seed: Seed) -> list[tuple[Seed, ...]]:
        """The seeds of each of the entrant's pairings that has a game to begin."""
        return self._due.with_entrant(seed)

    def round_of(self, seed: Seed) -> int:
        """The round that the entrant is playing. In a knockout it is 0 while the entrant has no game."""
        if not isinstance(self._system, Knockout):
            return len(self._history.rounds)
        due = (key for seeds in self.due_with(seed) for key in self._due_games(seeds))
        running = (key for key in self._history.running if seed in key.lineup)
        return next((key.round for key in chain(due, running)), 0)

    def paired_among(self, seeds: Collection[Seed]) -> set[Seed]:
        """Those of them that have a game to begin that needs nobody else."""
        return self._due.paired_among(seeds, self._missing)

    def may_yet_play(self, seed: Seed) -> bool:
        """False once the entrant has finished its last game, unless one is voided."""
        history = self._history
        if any(seed in key.lineup for key in history.running):
            return True
        if seed in history.withdrawn:
            return False
        if not history.fully_planned or self.due_with(seed):
            return True
        return isinstance(self._system, Knockout) and self._system.bracket(history).is_still_in(seed)

    def awaited(self, present: Collection[Seed], offered: Collection[GameKey] = ()) -> set[Seed]:
        """The absent entrants whose games are all that remains in the round. Empty while others can play.

        `offered` are running games that only try whether an absent entrant is back.
        """
        if not self._history.running.issubset(offered) or self.paired_among(present):
            return set()
        tried = (seed for key in offered for seed in key.lineup)
        waited_for = set(self._due.entrants()).difference(self._history.withdrawn)
        return waited_for.union(tried).difference(present)

    def forfeits(
        self,
        overdue: Collection[Seed],
        present: Collection[Seed],
        limit: int | None = None,
        last_rounds: Mapping[Seed, int] | None = None,
    ) -> dict[GameKey, Outcome]:
        """The outcomes to store and record when these awaited entrants' time to come back has run out.

        A game with an absent entrant that still has time is left for later, and one that can go ahead is left
        for `go_on_without`. With `last_rounds`, play is over, and each forfeits up to its round there.
        """
        gone = {*overdue, *self._history.withdrawn}
        known = gone.union(present)
        forfeits = (
            (key, key.forfeit_by(*gone.intersection(seeds)))
            for seed in sorted(overdue)
            for seeds in self.due_with(seed)
            if known.issuperset(seeds) and (last_rounds is not None or not is_playable(seeds, gone))
            for key in self._due_games(seeds)
            if last_rounds is None or key.round <= last_rounds[seed]
        )
        return dict(islice(forfeits, limit))

    def _changed(self, key: GameKey) -> None:
        self._follow(key.lineup)
        self._mark(key.seeds)

    def _follow(self, seeds: Iterable[Seed]) -> None:
        if self._history.rounds:
            for pairing in self._system.follow(self._history, seeds):
                self._list(pairing)

    def _list(self, pairing: Pairing) -> None:
        self._listed[pairing.seeds][pairing.round] = pairing
        if pairing.listed:
            self._taken_below.pop((pairing.round, pairing.seeds), None)  # Another heat has other games.
        self._mark(pairing.seeds)

    def _mark(self, seeds: tuple[Seed, ...]) -> None:
        stay = is_playable(seeds, self._history.withdrawn)
        self._due.mark(seeds, stay and next(self._due_games(seeds), None) is not None)

    def _planned(self, seeds: tuple[Seed, ...]) -> list[Pairing]:
        groups = self._groups[seeds[-1]]
        return [Pairing(number, seeds, games) for number, members, games in groups if seeds[0] in members]

    def _pairings(self, seeds: tuple[Seed, ...]) -> list[Pairing]:
        if len(set(seeds)) != self.terms.sides or seeds[0] < 0 or seeds[-1] >= self.terms.entrants:
            return []
        return [*self._planned(seeds), *self._listed.get(seeds, {}).values()]

    def _due_games(self, seeds: tuple[Seed, ...]) -> Iterator[GameKey]:
        for pairing in self._pairings(seeds):
            if not pairing.stopped:
                name = pairing.round, seeds
                start = self._taken_below.get(name, 0)
                while start < pairing.games and self._history.is_taken(pairing.key(start)):
                    start += 1
                self._taken_below[name] = start
                keys = map(pairing.key, range(start, pairing.games))
                yield from (key for key in keys if not self._history.is_taken(key))
