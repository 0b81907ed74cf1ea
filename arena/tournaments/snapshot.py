"""A tournament at one moment, and all the slow work on it. It is safe to hand to a thread, or to pickle."""

from dataclasses import dataclass
from functools import cached_property

from arena.tournaments.certainty import Certainty, Estimates
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.history import History
from arena.tournaments.knockout import Bracket, Knockout
from arena.tournaments.rounds import GameKey, Outcome, PairingScore, Round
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
    """Those that were played, which are the wins, draws and losses."""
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
        return Crosstable(self._history.terms.entrants, self._settled)

    @property
    def games_played(self) -> int:
        return int(self.crosstable.games.sum()) // 2

    def games_left(self) -> GameCount:
        return self._system.games_left(self._history)

    def next_round(self) -> Round:
        """The plan to store and add, when the tournament `needs_round`."""
        return self._system.plan(self._history)

    def standings(self) -> list[Standing]:
        """Best first."""
        table, estimates = self.crosstable, Estimates(self.crosstable)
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
                games=int(table.games[seed].sum()),
                wins=int(table.wins[seed].sum()),
                draws=int(table.draws[seed].sum()),
                losses=int(table.wins[:, seed].sum()),
                forfeits=int(table.forfeits[seed].sum()),
                tiebreaks=merits[seed].tiebreaks,
                withdrawn=seed in withdrawn,
                listed_last=seed in withdrawn or merits[seed].listed_last,
                **certainties.get(seed, {}),
            )
            for place, seed in enumerate(sorted(range(len(merits)), key=orders.__getitem__, reverse=True), 1)
        ]

    def scores(self, planned: Round) -> list[PairingScore]:
        """How each pairing of one of the `rounds` stands. A Swiss round has its top pairing first."""
        return [pairing.score(self._settled) for pairing in planned.pairings()]

    def bracket(self) -> Bracket | None:
        """None unless it is a knockout."""
        return self._system.bracket(self._history) if isinstance(self._system, Knockout) else None

    @cached_property
    def _settled(self) -> dict[GameKey, Outcome]:
        settled = self._history.settled()
        # A knockout's pairings are in no plan.
        for each in self.bracket() or ():
            if each.walkover and each.pairing and each.loser is not None:
                neither_came = each.winner in self._history.withdrawn and not any(
                    each.winner in (key.first, key.second) for key in self._history.outcomes
                )
                for key in each.pairing.game_keys():
                    settled.setdefault(
                        key, Outcome.BOTH_FORFEIT if neither_came else key.forfeit_by(each.loser)
                    )
        return settled


def _of_history(history: History) -> Snapshot:
    return Snapshot(system_for(history.terms), history)
