"""What each entrant has scored against each other."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arena.tournaments.rounds import GameKey, Outcome
from arena.tournaments.terms import Seed
from bayeselo.arrays import Ints

_KINDS = {outcome: kind for kind, outcome in enumerate(Outcome)}


@dataclass(frozen=True)
class Cell:
    """One entrant's record against one opponent, or against all."""

    points: float
    """With those of the opponent's forfeits."""
    wins: int
    draws: int
    losses: int
    forfeits: int
    forfeit_wins: int

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses


class Crosstable:
    """Square arrays by seed, each with a row for the entrant and a column for its opponent."""

    def __init__(self, entrants: int, outcomes: Mapping[GameKey, Outcome]) -> None:
        firsts = np.fromiter((key.first for key in outcomes), np.int64)
        seconds = np.fromiter((key.second for key in outcomes), np.int64)
        kinds = np.fromiter(map(_KINDS.__getitem__, outcomes.values()), np.int64)

        def count(outcome: Outcome) -> Ints:
            cells = (firsts * entrants + seconds)[kinds == _KINDS[outcome]]
            return np.bincount(cells, minlength=entrants**2).reshape(entrants, entrants)

        self.as_first = {outcome: count(outcome) for outcome in Outcome if outcome.played}
        """How often each result came about with the row's entrant on the first side."""
        self.wins = self.as_first[Outcome.FIRST_WINS] + self.as_first[Outcome.SECOND_WINS].T
        self.draws = self.as_first[Outcome.DRAW] + self.as_first[Outcome.DRAW].T
        self.games = self.wins + self.wins.T + self.draws
        """Those that were played."""
        alone = count(Outcome.FIRST_FORFEITS) + count(Outcome.SECOND_FORFEITS).T
        both = count(Outcome.BOTH_FORFEIT)
        self.forfeits = alone + both + both.T
        self.points = self.wins + self.draws / 2 + alone.T

    def cell(self, seed: Seed, opponent: Seed | None = None) -> Cell:
        """With no opponent, the entrant's total."""
        others = slice(None) if opponent is None else opponent
        points, losses = float(self.points[seed, others].sum()), int(self.wins[others, seed].sum())
        wins, draws, forfeits = (
            int(each[seed, others].sum()) for each in (self.wins, self.draws, self.forfeits)
        )
        return Cell(points, wins, draws, losses, forfeits, int(points - wins - draws / 2))
