"""A tournament at one moment, and all the slow work on it. It is safe to hand to a thread, or to pickle."""

from dataclasses import dataclass
from functools import cached_property

from arena.tournaments.certainty import Certainty
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.estimates import estimates_of
from arena.tournaments.games import GameKey, Outcome
from arena.tournaments.history import History
from arena.tournaments.knockout import Bracket, Knockout
from arena.tournaments.rounds import PairingScore, Round
from arena.tournaments.system import System
from arena.tournaments.systems import system_for
from arena.tournaments.terms import GameCount, Seed


class Standing(Certainty):
    """One entrant's line in the standings."""

    seed: Seed
    rank: int
    """From 1. Entrants that are tied share it."""
    points: float
    games: int
    """Those that were played, which are the wins, draws and losses. A shared first place is a draw."""
    wins: int
    draws: int
    losses: int
    forfeits: int
    tiebreaks: dict[str, float]
    withdrawn: bool
    listed_last: bool
    """For being withdrawn, or missing too many games."""


@dataclass(eq=False)
class Snapshot:
    _system: System
    _history: History

    def __reduce__(self) -> tuple[object, ...]:
        # The system is left behind, as the running tournament may be changing it.
        return _of_history, (self._history,)

    @property
    def rounds(self) -> tuple[Round, ...]:
        return tuple(self._history.rounds)

    @cached_property
    def crosstable(self) -> Crosstable:
        return Crosstable(self._history.terms, self._settled)

    @property
    def games_played(self) -> int:
        return self.crosstable.games_played

    def games_left(self) -> GameCount:
        return self._system.games_left(self._history)

    def next_round(self) -> Round:
        """The plan to store and add, when the tournament `needs_round`."""
        return self._system.plan(self._history)

    def standings(self) -> list[Standing]:
        """Best first."""
        estimates = estimates_of(self.crosstable)
        cells = [self.crosstable.cell(seed) for seed in range(self._history.terms.entrants)]
        merits, certainties = self._system.merits(self._history, estimates), estimates.certainties()
        withdrawn = set(self._history.withdrawn)
        orders = [
            (seed not in withdrawn, not each.listed_last, each.order) for seed, each in enumerate(merits)
        ]
        ranks: dict[object, int] = {}
        return [
            Standing(
                seed=seed,
                rank=ranks.setdefault(orders[seed], place),
                points=merits[seed].points,
                games=cells[seed].games,
                wins=cells[seed].wins,
                draws=cells[seed].draws,
                losses=cells[seed].losses,
                forfeits=cells[seed].forfeits,
                tiebreaks=merits[seed].tiebreaks,
                withdrawn=seed in withdrawn,
                listed_last=seed in withdrawn or merits[seed].listed_last,
                **certainties.get(seed, {}),
            )
            for place, seed in enumerate(sorted(range(len(merits)), key=orders.__getitem__, reverse=True), 1)
        ]

    def scores(self, planned: Round) -> list[PairingScore]:
        """How each pairing of one of the `rounds` stands. A Swiss round has its top pairing first."""
        by_points = self._history.terms.by_points
        return [pairing.score(self._settled, by_points=by_points) for pairing in planned.pairings()]

    def bracket(self) -> Bracket | None:
        """None unless it is a knockout."""
        return self._system.bracket(self._history) if isinstance(self._system, Knockout) else None

    @cached_property
    def _settled(self) -> dict[GameKey, Outcome]:
        settled = self._history.settled()
        # A knockout's pairings are in no plan.
        history = self._history
        for heat in self.bracket() or () if history.withdrawn else ():
            left = [seed for seed in heat.seeds if seed is not None and seed in history.withdrawn]
            # One that got a walkover and withdrew later forfeited nothing, if it ever played.
            gone = [
                seed
                for seed in left
                if heat.walkover
                and (seed in heat.beaten or all(seed not in key.lineup for key in history.outcomes))
            ]
            for key in heat.keys if left else ():
                if not set(gone).isdisjoint(key.lineup):
                    settled.setdefault(key, key.forfeit_by(*gone))
        return settled


def _of_history(history: History) -> Snapshot:
    return Snapshot(system_for(history.terms), history)
