"""What anyone may know of a tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from arena.store.tournaments import PlayedGame as PlayedGame
from arena.tournaments import Bracket, Crosstable, PairingScore, Round, Seed
from arena.tournaments.status import Entry as Entry
from arena.tournaments.status import TournamentEntrant as TournamentEntrant
from arena.tournaments.status import TournamentStanding as TournamentStanding
from arena.tournaments.status import TournamentState as TournamentState
from arena.tournaments.status import TournamentStatus as TournamentStatus
from arena.tournaments.status import TournamentSummary as TournamentSummary


class TournamentPreview(Struct):
    entrants: int | None
    """None if that depends on who signs up. The figures are then for `assumed_entrants`."""
    assumed_entrants: int
    names: list[str]
    games: int
    most_games: int
    """More than `games` only in a knockout, where ties play on."""
    seconds: float | None
    """None if neither earlier games nor a clock say how long a game takes."""
    message: str
    """All of that, in words."""


class EntrantTournament(Struct):
    tournament: TournamentSummary
    standing: TournamentStanding | None
    """None until the start."""


@dataclass(frozen=True)
class TournamentResults:
    """All that follows from the games. A new one is made after each change, so it can key a cache."""

    standings: list[TournamentStanding]
    crosstable: Crosstable
    rounds: Sequence[Round]
    scores: Mapping[int, Sequence[PairingScore]]
    """By round number, in a Swiss only."""
    bracket: Bracket | None
    played: Mapping[tuple[Seed, Seed], Sequence[PlayedGame]]
    """Each pair's games, by the smaller seed and the greater."""
    latest_first: list[int]
    """The numbers of the games, by when they ended."""
    games: int
    games_left: tuple[int, int]

    def games_between(self, one: Seed, other: Seed, in_round: int | None = None) -> list[PlayedGame]:
        games = self.played.get((min(one, other), max(one, other)), ())
        return [game for game in games if in_round in (None, game.key.round)]


@dataclass(frozen=True)
class TournamentView:
    status: TournamentStatus
    results: TournamentResults | None
    """None until the start."""
