"""What is fixed when a tournament starts."""

import hashlib
from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from arena.model import Refusal

MAX_ENTRANTS = 2000
MAX_GAMES = 10_000_000
MAX_LISTED_SEATS = 400_000
"""Games that have not two sides are planned one by one, so there can be fewer of them."""

Seed = int
"""An entrant's number in the tournament, from 0 for the favourite. Names are the caller's business."""

_Id = TypeVar("_Id", int, str)


class TournamentTerms(Struct, frozen=True, forbid_unknown_fields=True):
    system: str
    entrants: int
    """How many there are. In a gauntlet, seed 0 is the one that plays all the others."""
    games: int = 2
    """About how often each pair meets. In the equal system or a solo game, how many each entrant has."""
    rounds: int | None = None
    budget: int | None = None
    places: int | Literal["all"] = 3
    """The first places, which the adaptive system is to make sure of."""
    lot: int = 0
    """A random number, from which everything that is left to chance follows."""
    apart: tuple[tuple[Seed, Seed], ...] = ()
    """The pairs that the equal system does not let meet, each with its smaller seed first."""
    sides: int = 2
    by_points: bool = False
    """Whether the points of the games decide, and not their places."""
    shares_chance: bool = True
    """Whether the games of each lap share their seed, so that the intervals can allow for that."""


class GameCount(NamedTuple):
    least: int
    most: int


def unworkable(message: str) -> Refusal:
    return Refusal("bad_tournament", message)


def by_seed(one: Seed, other: Seed) -> tuple[Seed, Seed]:
    return min(one, other), max(one, other)


def by_lot(*parts: int | str) -> int:
    """A number below 2**30 that looks random, and is the same on every machine and in every release."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=4).digest()) >> 2


def draw_seeds(ratings: Mapping[_Id, float | None], lot: int) -> list[_Id]:
    """The entrants by seed: best rating first, and the unrated last. Equals are drawn by lot."""
    return sorted(ratings, key=lambda one: (ratings[one] is None, -(ratings[one] or 0), by_lot(lot, one)))
