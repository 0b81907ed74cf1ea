"""The `bayeselo` rule set: one BayesElo fit over all ranked games, published with a margin for doubt."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

import bayeselo
from arena.games import Game
from arena.model import Entrant, Kind
from arena.setting_types import Count, PositiveCount

NAME = "bayeselo"


class RatingSettings(Struct, frozen=True):
    games_to_list: PositiveCount = 10
    bound_weight: Annotated[float, Meta(ge=0, le=10, description="a number from 0 to 10")] = 0.2
    confidence: Annotated[float, Meta(ge=0.5, le=0.9999, description="a number from 0.5 to 0.9999")] = 0.95
    advantage: Annotated[
        Annotated[float, Meta(ge=-1000, le=1000)] | Literal["fit"],
        Meta(description='Elo points from -1000 to 1000, or "fit"'),
    ] = "fit"
    drawelo: Annotated[
        Annotated[float, Meta(ge=0.01, le=1000)] | Literal["fit"],
        Meta(description='Elo points from 0.01 to 1000, or "fit"'),
    ] = "fit"
    fit_from_games: Count = 200
    mean_rating: Annotated[float, Meta(ge=-1e5, le=1e5, description="a number from -100000 to 100000")] = 1500
    anchors: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^[^:]+(:[0-9]{1,9})?$")], ...],
        Meta(description='a list of bots, each "name" or "name:version"'),
    ] = ()


class Result(NamedTuple):
    first: Entrant
    second: Entrant
    score: float
    """The first's."""


@dataclass(frozen=True, slots=True)
class Rating:
    entrant: Entrant
    rating: float
    elo: float
    bound: float
    games: int
    group: int
    """Entrants of different groups are linked by no chain of games, so their ratings do not compare."""


@dataclass(frozen=True, slots=True)
class Ratings:
    by_entrant: Mapping[Entrant, Rating]
    """Best first, earlier versions included."""
    games: int
    advantage: float
    drawelo: float
    fitted: bool
    anchors: tuple[Entrant, ...]


def rate(results: Mapping[Result, int], settings: RatingSettings, game: Game) -> Ratings:
    """Rate everyone, given how often each result occurred."""
    games = sum(results.values())
    rows = [(*result, count) for result, count in results.items()]
    anchors = _find_anchors(settings.anchors, {entrant for row in rows for entrant in row[:2]})

    def fit(advantage: float | Literal["fit"], drawelo: float | Literal["fit"]) -> bayeselo.Ratings[Entrant]:
        return bayeselo.rate(
            rows,
            advantage=advantage,
            drawelo=drawelo,
            offset=settings.mean_rating,
            anchors=anchors or None,
            intervals="covariance",
            confidence=settings.confidence,
        )

    fitted = None
    if games >= max(1, settings.fit_from_games) and "fit" in (settings.advantage, settings.drawelo):
        with suppress(bayeselo.NoFiniteMaximum):
            fitted = fit(settings.advantage, settings.drawelo)
    if fitted is not None and fitted.converged:
        found = fitted
    else:
        found = fit(
            game.advantage if settings.advantage == "fit" else settings.advantage,
            game.drawelo if settings.drawelo == "fit" else settings.drawelo,
        )
    ratings = [
        Rating(row.name, row.elo - settings.bound_weight * row.plus, row.elo, row.plus, row.games, row.group)
        for row in found.players
    ]
    ratings.sort(key=lambda rating: (-rating.rating, rating.entrant))
    by_entrant = {rating.entrant: rating for rating in ratings}
    return Ratings(by_entrant, games, found.advantage, found.drawelo, found is fitted, anchors)


def _find_anchors(names: Collection[str], entrants: Collection[Entrant]) -> tuple[Entrant, ...]:
    """A bare name means the bot's latest version that has played."""
    found = set()
    for anchor in names:
        name, _, version = anchor.casefold().partition(":")
        versions = [
            entrant
            for entrant in entrants
            if entrant.kind is Kind.BOT
            and entrant.account.name.casefold() == name
            and (not version or entrant.version == int(version))
        ]
        if versions:
            found.add(max(versions))
    return tuple(sorted(found))
