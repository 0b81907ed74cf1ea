"""Runs a tournament as a server would, keeping only what a server would store."""

import random
from collections.abc import Callable

import msgspec

from arena.tournaments import GameKey, Outcome, Round, Standing, Tournament, TournamentTerms

Judge = Callable[[GameKey], Outcome]


def first_scores(score: float) -> Outcome:
    return Outcome.of_scores((float(score), 1.0 - score))


RESULTS = FIRST_WINS, DRAW, SECOND_WINS = tuple(map(first_scores, (1, 0.5, 0)))
FIRST_FORFEITS, SECOND_FORFEITS, BOTH_FORFEIT = map(Outcome.from_marks, ("-/+", "+/-", "-/-"))


def better_seed_wins(key: GameKey) -> Outcome:
    return first_scores(key.lineup[0] < key.lineup[1])


def drawn(key: GameKey) -> Outcome:
    return DRAW


def by_chance(seed: int) -> Judge:
    """A game's result depends on its key alone, and not on when it is played."""
    return lambda key: random.Random(f"{seed} {key}").choice(RESULTS)


class Driver:
    def __init__(self, system: str, entrants: int, **options) -> None:
        self.terms = TournamentTerms(system, entrants, **options)
        self.rounds: list[Round] = []
        self.outcomes: dict[GameKey, Outcome] = {}
        self.running: list[GameKey] = []
        self.withdrawn: list[int] = []
        self.absent: dict[GameKey, tuple[int, ...]] = {}
        self.tournament = Tournament(self.terms)

    def restart(self) -> None:
        stored = msgspec.json.encode([self.terms, self.rounds, [*self.outcomes.items()][::-1], self.running])
        shape = tuple[TournamentTerms, list[Round], list[tuple[GameKey, Outcome]], list[GameKey]]
        terms, rounds, outcomes, running = msgspec.json.decode(stored, type=shape)
        self.tournament = Tournament(terms, rounds, dict(outcomes), running, self.withdrawn)

    def plan(self) -> None:
        if self.tournament.needs_round:
            self.rounds.append(self.tournament.snapshot().next_round())
            self.tournament.add_round(self.rounds[-1])

    def start(self, free: dict[int, int] | None = None) -> list[GameKey]:
        self.plan()
        keys = self.tournament.start_games(
            dict.fromkeys(range(self.terms.entrants), 1000) if free is None else free
        )
        for key in keys:
            assert key not in self.outcomes
            assert key not in self.running
            assert key.is_playable_without(self.withdrawn)
            self.running.append(key)
            self.absent[key] = self.tournament.absent_from(key)
        return keys

    def record(self, key: GameKey, outcome: Outcome) -> None:
        assert key not in self.outcomes
        if key in self.running:
            self.running.remove(key)
        self.outcomes[key] = outcome
        self.tournament.record(key, outcome)

    def release(self, key: GameKey) -> None:
        if self.outcomes.pop(key, None) is None:
            self.running.remove(key)
        self.tournament.release(key)

    def withdraw(self, seed: int) -> None:
        self.withdrawn.append(seed)
        self.tournament.withdraw(seed)

    def step(self, judge: Judge, absent: frozenset[int] = frozenset()) -> None:
        """Plays all that can start with one slot each. If nothing can, the absent forfeit."""
        present = set(range(self.terms.entrants)) - absent
        self.start(dict.fromkeys(present, 1))
        awaited = self.tournament.awaited(present)
        for key, outcome in self.tournament.forfeits(awaited, present).items():
            self.record(key, outcome)
        if awaited:
            self.tournament.go_on_without(awaited)
        for key in [*self.running]:
            self.record(key, judge(key))

    def finish(self, judge: Judge, absent: frozenset[int] = frozenset()) -> list[Standing]:
        for _ in range(10_000):
            if self.tournament.is_over:
                return self.standings()
            self.step(judge, absent)
        raise AssertionError("the tournament does not end")

    def standings(self) -> list[Standing]:
        return self.tournament.snapshot().standings()


def ranks(standings: list[Standing]) -> dict[int, int]:
    return {row.seed: row.rank for row in standings}
