"""A tournament in play. Every call is quick: slow work is done on a `Snapshot`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

from arena.tournaments.due_pairs import DuePairs
from arena.tournaments.history import History
from arena.tournaments.knockout import Knockout
from arena.tournaments.rounds import GameKey, Outcome, Pairing, Round
from arena.tournaments.snapshot import Snapshot
from arena.tournaments.systems import system_for
from arena.tournaments.terms import Seed, TournamentTerms, by_lot, by_seed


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
        self._due = DuePairs(terms.entrants)
        self._groups: list[list[tuple[int, frozenset[Seed], int]]] = [[] for _ in range(terms.entrants)]
        """Each entrant's groups, as round, members and games. A round robin has too many pairs to list."""
        self._followed: defaultdict[tuple[Seed, Seed], dict[int, Pairing]] = defaultdict(dict)
        """The pairings that are in no plan, by pair and round."""
        self._taken_below: dict[tuple[int, Seed, Seed], int] = {}
        """Where to start looking for a pairing's next game."""
        for planned in rounds:
            self.add_round(planned)
        taken = [*self._history.outcomes, *self._history.running]
        for key in taken:
            self._due.count_begun(key.first, key.second, 1)
        for pair in {by_seed(key.first, key.second) for key in taken}:
            self._mark(*pair)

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
            self._due.add(group, list(members - withdrawn))
        for seed in range(self.terms.entrants):
            self._follow(seed)

    def start_games(self, free: Mapping[Seed, int], limit: int | None = None) -> list[GameKey]:
        """The games to start now, given each present entrant's free slots, with 0 for a busy one.

        They count as running until each is given to `record` or `release`.
        """
        return [self.begin(key) for key in islice(self.next_games(free), limit)]

    def next_games(self, free: Mapping[Seed, int]) -> Iterator[GameKey]:
        """The games for these free slots, in order. Give each to `begin` before taking the next."""
        for pair in self._due.choose(free, len(self._history.running)):
            yield next(self._due_games(*pair))

    def begin(self, key: GameKey) -> GameKey:
        self._history.running.add(key)
        self._due.count_begun(key.first, key.second, 1)
        self._mark(*by_seed(key.first, key.second))
        return key

    def opening(self, key: GameKey) -> int:
        """A number that a colour pair shares. Two entrants' colour pairs have consecutive ones."""
        pair = by_seed(key.first, key.second)
        earlier = sum(pairing.games for pairing in self._planned(*pair) if pairing.round < key.round)
        return by_lot(self.terms.lot, "opening", *pair) + (earlier + key.number) // 2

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
            if not any(
                0 <= key.number < pairing.games and pairing.key(key.number) == key
                for pairing in self._pairings(key.first, key.second)
            ):
                raise ValueError(f"{key} is no game of this tournament")
            self._due.count_begun(key.first, key.second, 1)
        history.running.discard(key)
        history.outcomes[key] = outcome
        self._changed(key)

    def release(self, key: GameKey) -> None:
        """Makes a game due again: one that was not taken up, was aborted or failed, or has been voided."""
        if self._history.is_taken(key):
            self._history.running.discard(key)
            self._history.outcomes.pop(key, None)
            self._due.count_begun(key.first, key.second, -1)
            self._taken_below.pop((key.round, *by_seed(key.first, key.second)), None)
            self._changed(key)

    def withdraw(self, seed: Seed) -> None:
        """The entrant forfeits its planned games that have not begun, and is in no later plan."""
        if not 0 <= seed < self.terms.entrants:
            raise ValueError(f"there is no seed {seed}")
        if seed not in self._history.withdrawn:
            self._history.withdrawn.append(seed)
            self._due.drop(seed)
            self._follow(seed)

    def opponents(self, seed: Seed) -> list[Seed]:
        """Those with whom the entrant has a game to begin."""
        return self._due.opponents(seed)

    def round_of(self, seed: Seed) -> int:
        """The round that the entrant is playing. In a knockout it is 0 while the entrant has no game."""
        if not isinstance(self._system, Knockout):
            return len(self._history.rounds)
        due = (key for other in self._due.opponents(seed) for key in self._due_games(seed, other))
        running = (key for key in self._history.running if seed in (key.first, key.second))
        return next((key.round for key in chain(due, running)), 0)

    def paired_among(self, seeds: Collection[Seed]) -> set[Seed]:
        """Those of them that have a game to begin with another of them."""
        return self._due.paired_among(seeds)

    def may_yet_play(self, seed: Seed) -> bool:
        """False once the entrant has finished its last game, unless one is voided."""
        history = self._history
        if any(seed in (key.first, key.second) for key in history.running):
            return True
        if seed in history.withdrawn:
            return False
        if not history.fully_planned or self._due.opponents(seed):
            return True
        return isinstance(self._system, Knockout) and self._system.bracket(history).is_still_in(seed)

    def awaited(self, present: Collection[Seed], offered: Collection[GameKey] = ()) -> set[Seed]:
        """The absent entrants whose games are all that remains in the round. Empty while others can play.

        `offered` are running games that only try whether an absent entrant is back.
        """
        if not self._history.running.issubset(offered) or self._due.paired_among(present):
            return set()
        tried = (seed for key in offered for seed in (key.first, key.second))
        return {*self._due.entrants(), *tried}.difference(present)

    def forfeits(
        self,
        overdue: Collection[Seed],
        present: Collection[Seed],
        limit: int | None = None,
        last_rounds: Mapping[Seed, int] | None = None,
    ) -> dict[GameKey, Outcome]:
        """The outcomes to store and record when these awaited entrants' time to come back has run out.

        A game against an absent entrant that still has time is left for later. With `last_rounds`, each
        entrant forfeits nothing beyond its round there.
        """
        overdue, present = set(overdue), set(present)
        forfeits = (
            (key, Outcome.BOTH_FORFEIT if opponent in overdue else key.forfeit_by(seed))
            for seed in sorted(overdue)
            for opponent in self._due.opponents(seed)
            if opponent in overdue or opponent in present
            for key in self._due_games(seed, opponent)
            if last_rounds is None or key.round <= last_rounds[seed]
        )
        return dict(islice(forfeits, limit))

    def _changed(self, key: GameKey) -> None:
        self._follow(key.first)
        self._mark(key.first, key.second)

    def _follow(self, seed: Seed) -> None:
        if self._history.rounds:
            for pairing in self._system.follow(self._history, seed):
                self._followed[pairing.higher, pairing.lower][pairing.round] = pairing
                self._mark(pairing.higher, pairing.lower)

    def _mark(self, one: Seed, other: Seed) -> None:
        stay = self._history.first_to_withdraw((one, other)) is None
        self._due.mark(one, other, stay and next(self._due_games(one, other), None) is not None)

    def _planned(self, higher: Seed, lower: Seed) -> list[Pairing]:
        groups = self._groups[lower]
        return [Pairing(number, higher, lower, games) for number, seeds, games in groups if higher in seeds]

    def _pairings(self, one: Seed, other: Seed) -> list[Pairing]:
        higher, lower = pair = by_seed(one, other)
        if not 0 <= higher < lower < self.terms.entrants:
            return []
        return [*self._planned(*pair), *self._followed.get(pair, {}).values()]

    def _due_games(self, one: Seed, other: Seed) -> Iterator[GameKey]:
        for pairing in self._pairings(one, other):
            if not pairing.stopped:
                name = pairing.round, pairing.higher, pairing.lower
                start = self._taken_below.get(name, 0)
                while start < pairing.games and self._history.is_taken(pairing.key(start)):
                    start += 1
                self._taken_below[name] = start
                keys = map(pairing.key, range(start, pairing.games))
                yield from (key for key in keys if not self._history.is_taken(key))
