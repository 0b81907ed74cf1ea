"""The pairs whose score is unusual, which an admin's overview lists in case of cheating."""

import numpy as np
import trio
from msgspec import Struct

from arena.model import Kind
from arena.ratings.strengths import Scores
from arena.ratings.unusual_pairs import UnusualPair, unusual_pairs
from arena.service.standings.result_counter import ResultCounter
from arena.service.standings.totals import Totals


class UnusualPairView(Struct):
    """A pair for a person to look at. `username` scored more than expected against `opponent`."""

    username: str
    kind: Kind
    opponent: str
    opponent_kind: Kind
    games: int
    points: float
    expected_points: float | None
    """Null, like `chance`, if the opponent plays next to nobody else."""
    chance: float | None
    """The chance, by the fit, that an honest league of this size has a pair that is this far out."""
    summary: str
    """How unlikely it is, in words."""


class UnusualPairSearch:
    """The search for a league's unusual pairs. It runs on demand, in a thread, if a result has changed."""

    def __init__(self, counter: ResultCounter) -> None:
        self._counter = counter
        self._turn = trio.Lock()
        self._known: tuple[int, list[UnusualPairView]] = -1, []

    async def current(self) -> list[UnusualPairView]:
        async with self._turn:
            if (revision := self._counter.revision) != self._known[0]:
                self._known = revision, await trio.to_thread.run_sync(_search, self._counter.totals)
            return self._known[1]


def _search(totals: Totals) -> list[UnusualPairView]:
    opponents = totals.opponents()
    entrants = sorted(opponents)
    places = {entrant: place for place, entrant in enumerate(entrants)}
    rows = [
        (place, places[other], *tally.overall[:3])
        for place, entrant in enumerate(entrants)
        for other, tally in opponents[entrant].items()
        # Someone whose first game ended while the totals were being read has no place yet.
        if places.get(other, -1) > place
    ]
    one, other, wins, draws, losses = np.array(rows, np.intp).reshape(-1, 5).T
    games = (wins + draws + losses).astype(float)
    scores = Scores(one, other, games, wins + draws / 2).only(games > 0)
    return [_view(pair) for pair in unusual_pairs(entrants, scores)]


def _view(pair: UnusualPair) -> UnusualPairView:
    gainer, giver, games, points, expected, chance = pair
    if chance is None:
        summary = f"{giver.account.name} plays next to nobody else in the league"
    elif chance < 1e-6:
        summary = "under 1 in a million honest leagues"
    else:
        summary = f"1 in {float(f'{1 / chance:.1g}'):,.0f} honest leagues"
    players = gainer.account.name, gainer.kind, giver.account.name, giver.kind
    return UnusualPairView(*players, games, points, expected, chance, summary)
