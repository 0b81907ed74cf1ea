"""What anyone may know of a tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from arena.model import Kind
from arena.store.tournaments import PlayedGame as PlayedGame
from arena.store.tournaments import TournamentState as TournamentState
from arena.times import Time
from arena.tournaments import Bracket, Crosstable, PairingScore, Round, Seed

Entry = Literal["named", "top", "sign-up", "everyone"]


class TournamentSummary(Struct, kw_only=True):
    name: str
    system: str
    state: TournamentState
    is_paused: bool
    """By its own pause or the league's."""
    note: str
    """Why it was cancelled or ended early, and who was left out at the draw, in sentences."""
    starts_at: Time
    finish_by: Time | None
    ended_at: Time | None
    entry: Entry
    top: int | None
    qualifier: str | None
    """It does not start until that tournament has finished."""
    is_open: bool
    """Whether one can sign up and leave now."""
    humans: bool
    entrant_count: int
    games: int
    """Those that were played."""


class TournamentEntrant(Struct):
    seed: Seed
    """Its index among the entrants. Before the start it means no more than that."""
    name: str
    kind: Kind
    version: int
    is_connected: bool
    withdrawn: bool
    forfeits_in: float | None
    """The seconds that it has left to come back, if only its games remain."""
    code: str | None = None
    """If it is hosted, the SHA-256 of its code, which is that of the cut-off."""


class TournamentStanding(Struct, kw_only=True):
    rank: int
    name: str
    kind: Kind
    version: int
    seed: Seed
    points: float
    games: int
    """Those that were played."""
    wins: int
    draws: int
    losses: int
    forfeits: int
    tiebreaks: dict[str, float]
    withdrawn: bool
    listed_last: bool
    elo: float | None = None
    """None until it has played, as are the rest."""
    margin: float | None = None
    """Half the width of the 95% interval."""
    strongest: float | None = None
    """The probability that it is the strongest."""
    best_place: int | None = None
    worst_place: int | None = None


class TournamentStatus(TournamentSummary, kw_only=True):
    clock: str
    book: str | None
    """The name of its own."""
    games_per_pairing: int
    """In the equal system, about how many each entrant has."""
    rounds: int | None
    budget: int | None
    places: int | Literal["all"]
    absence_seconds: float
    round: int
    """How many rounds have been planned."""
    running_games: int
    games_left: int
    """The fewest that remain, with the running ones."""
    most_games_left: int
    seconds_left: float | None
    """About how long the play that remains will take."""
    entrants: list[TournamentEntrant]
    """By seed. Before the start of a tournament for the top N, those who would enter now."""
    standings: list[TournamentStanding]
    """Best first. Empty until the start."""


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
