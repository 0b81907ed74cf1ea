"""The table of ratings, and the questions it can answer."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic

import numpy as np

from bayeselo.arrays import Floats, sum_by
from bayeselo.fitting import Fit, Games, fit
from bayeselo.intervals import margins
from bayeselo.model import Prediction
from bayeselo.results import Name
from bayeselo.settings import CONFIDENCE, PRIOR, Constant, Drawelo, Intervals, Method, Presentation


@dataclass(frozen=True)
class Player(Generic[Name]):
    """One player's row of the ratings. The interval runs from `elo - minus` to `elo + plus`.

    `wins`, `draws` and `losses` count opponents, so one game of four sides adds three to them.
    """

    name: Name
    elo: float
    plus: float
    minus: float
    wins: int
    draws: int
    losses: int
    mean_opponent: float
    group: int
    """0 for the largest connected group, and so on. Ratings compare only within a group."""
    games: int

    @property
    def opponents_met(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / self.opponents_met

    @property
    def draw_rate(self) -> float:
        return self.draws / self.opponents_met


@dataclass(frozen=True, eq=False)
class Ratings(Generic[Name]):
    """Players, best first. `ratings[name]` is one player's row."""

    players: tuple[Player[Name], ...]
    fit: Fit[Name] = field(repr=False)
    presentation: Presentation = field(repr=False)
    anchors: frozenset[Name] = field(repr=False)

    @staticmethod
    def of(fit: Fit[Name], presentation: Presentation, anchors: Iterable[Name] = ()) -> "Ratings[Name]":
        held = frozenset(anchors)
        return Ratings(_rows(fit, presentation, held) if fit.results.names else (), fit, presentation, held)

    def __getitem__(self, name: Name) -> Player[Name]:
        return self._by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[Player[Name]]:
        return iter(self.players)

    def __len__(self) -> int:
        return len(self.players)

    @property
    def advantage(self) -> float:
        return self.fit.advantage

    @property
    def drawelo(self) -> float:
        return self.fit.drawelo

    @property
    def converged(self) -> bool:
        return self.fit.converged

    @property
    def groups(self) -> int:
        return int(self.fit.groups.max(initial=-1)) + 1

    def updated(self, games: Games[Name]) -> "Ratings[Name]":
        """The ratings with these games added, under the same settings."""
        return Ratings.of(self.fit.updated(games), self.presentation, self.anchors)

    def predict(self, white: Name, black: Name) -> Prediction:
        """White's chances. Raises `ValueError` if no chain of games links the two."""
        self._require_link(white, black)
        model = self.fit.estimate.model
        return model.predict((self[white].elo - self[black].elo) / model.elo_per_strength)

    def superiority(self, player: Name, opponent: Name) -> float:
        """The probability that `player` is the stronger. Raises `ValueError` if no games link the two."""
        self._require_link(player, opponent)
        return float(self.superiority_matrix([player, opponent])[0, 1])

    def superiority_matrix(self, names: Iterable[Name] | None = None) -> Floats:
        """`superiority` of each row over each column, for all players by default. NaN across groups."""
        numbers = self.fit.results.numbers
        chosen = np.array([numbers[name] for name in (self._by_name if names is None else names)], np.int64)
        if not len(chosen):
            return np.empty((0, 0))
        return self.fit.superiorities(chosen)

    def _require_link(self, one: Name, other: Name) -> None:
        if self[one].group != self[other].group:
            raise ValueError(f"no chain of games links {one!r} and {other!r}")

    @cached_property
    def _by_name(self) -> dict[Name, Player[Name]]:
        return {player.name: player for player in self.players}


def rate(
    games: Games[Name],
    *,
    advantage: Constant | None = None,
    drawelo: Drawelo | None = None,
    prior: float = PRIOR,
    offset: float = 0.0,
    anchors: Iterable[Name] | Mapping[Name, float] | None = None,
    intervals: Intervals | None = None,
    confidence: float = CONFIDENCE,
    method: Method = "newton",
    max_iterations: int | None = None,
) -> Ratings[Name]:
    """Rate `(white, black, result)` or `(white, black, result, count)` tuples and `Ranking`s, or `Results`.

    A result is "1-0", "0-1" or "1/2-1/2", or White's score. `advantage` and `drawelo` are in Elo, or "fit".
    They default to chess's, unless `read` found other sides than White and Black: then to 0 and "auto",
    which is the drawelo that expects as many draws as there were.
    If every game has more than two sides, nobody moved first and the advantage is 0 whatever is asked.
    `prior` is the number of virtual draws. Each connected group has mean `offset`, or its `anchors` have,
    if it holds any. `anchors` may instead map each to a rating of its own, and `intervals` then defaults to
    "covariance" and not to "exact". An anchor who has not played yet is passed over.

    Raises `NoFiniteMaximum` if the games cannot settle a value that is to be fitted, and `ValueError` for
    a malformed game or setting.
    """
    if isinstance(anchors, str):
        raise ValueError(f"anchors is a list of players, such as [{anchors!r}]")
    given = anchors if isinstance(anchors, Mapping) else {}
    # Only the covariance knows how loosely a player may be tied to the anchors.
    presentation = Presentation(offset, intervals or ("covariance" if given else "exact"), confidence)
    fitted = fit(
        games, advantage=advantage, drawelo=drawelo, prior=prior, method=method, max_iterations=max_iterations
    )
    return Ratings.of(fitted.holding(given), presentation, () if anchors is None or given else anchors)


def _rows(fit: Fit[Name], presentation: Presentation, anchors: frozenset[Name]) -> tuple[Player[Name], ...]:
    results, pairs = fit.results, fit.results.pairs
    elo = shown_elo(fit, presentation.offset, anchors)
    plus, minus = margins(fit, presentation.intervals, presentation.confidence)
    games, *record = results.records.by_player.astype(np.int64)
    weights = results.games_by_pair
    opponents = pairs.sum_by_player(weights * elo[pairs.second], weights * elo[pairs.first])
    columns = (elo, plus, minus, *record, opponents / results.weight_by_player, fit.groups, games)
    rows = [Player(*row) for row in zip(results.names, *(column.tolist() for column in columns), strict=True)]
    return tuple(rows[number] for number in np.argsort(-elo, kind="stable"))


def shown_elo(fit: Fit[Name], offset: float, anchors: Container[Name]) -> Floats:
    """Each player's rating. In a group with no given rating, the anchors or else all have mean `offset`."""
    elo = fit.estimate.strengths * fit.estimate.model.elo_per_strength
    groups, count = fit.results.pairs.groups, len(fit.results.pairs.group_sizes)
    held = np.array([name in anchors for name in fit.results.names], bool)
    means = sum_by(groups[held], elo[held], count) / np.maximum(np.bincount(groups[held], minlength=count), 1)
    shown: Floats = elo - means[groups] + offset
    if fit.held:
        shown[fit.held.linked] = elo[fit.held.linked]
        shown[fit.held.anchors] = [fit.given[fit.results.names[anchor]] for anchor in fit.held.anchors]
    return shown
