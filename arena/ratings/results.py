"""What a book is told: results, and the admins' facts. Times are seconds since 1970, UTC."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from arena.model import Entrant


class Source(StrEnum):
    REFEREED = "refereed"
    """Has its replay, whatever its details say."""
    REPORTED = "reported"
    IMPORTED = "imported"
    """An admin's word for it: its game is ranked and its tournament registered."""


class State(StrEnum):
    """Whether a result stands. One that is not confirmed moves no rating, as if it had never been entered."""

    CONFIRMED = "confirmed"
    AWAITING = "awaiting"
    DISPUTED = "disputed"
    VOIDED = "voided"
    """Taken back by an admin."""
    WITHDRAWN = "withdrawn"
    """Taken back by its reporter."""

    @property
    def is_annulled(self) -> bool:
        """Whether nothing can ever make the result count."""
        return self in (State.VOIDED, State.WITHDRAWN)


class Finish(StrEnum):
    PLAYED = "played"
    ABANDON = "abandon"
    """The loser left."""
    VOID = "void"
    """Spoilt in play, as by a state load, rewind or fast-forward."""
    NO_CONTEST = "no-contest"
    """A player gave no input."""


class Seat(Struct, frozen=True, gc=False):
    entrant: Entrant
    score: float
    """The share of the others that it placed above. In a reported game of teams, 1 for each winner."""
    faction: str = ""
    place: int | None = None
    """None in a reported game, and in one stored by an earlier release."""
    points: float | None = None
    """What the game's rules gave it, where that is known."""
    out: str | None = None
    """Why it left the game, if it did."""


class Details(Struct, frozen=True, gc=False, omit_defaults=True):
    """What is known of a game beside its scores. An empty text leaves a field to the rule set's default."""

    category: str = ""
    tournament: str = ""
    official: bool = False
    """Set by a results file. A reported game is official if its tournament is."""
    game: str = ""
    genre: str = ""
    """Set by a results file. The league's own list of games comes first."""
    practice: bool = False
    has_replay: bool = False
    finish: Finish = Finish.PLAYED
    contested_leaver: int | None = None
    """The position of the player who keeps an abandon's mark while the result is disputed."""
    ban_from: float | None = None
    """When an abandon was reported or upheld, if that was after the result's own date."""
    accused_back_at: float | None = None
    """When the `contested_leaver` reported that the other player left, who then keeps a mark too."""


NO_DETAILS = Details()


class Result(Struct, frozen=True, gc=False):
    """A finished game's scores. A series is one result for each of its games."""

    number: int
    """Unique in the league. It orders the results that were played at the same time."""
    played_at: float
    seats: tuple[Seat, ...]
    """By position: the first seat moved first."""
    details: Details = NO_DETAILS
    source: Source = Source.REFEREED
    state: State = State.CONFIRMED

    @property
    def lineup(self) -> tuple[Entrant, ...]:
        return tuple(seat.entrant for seat in self.seats)

    @property
    def is_ranking(self) -> bool:
        """Whether more than two played, each for a place of its own. If not, equal scores are a team."""
        return len(self.seats) > 2 and self.seats[0].place is not None


class Counted(NamedTuple):
    """How many confirmed games of two sides ended this way. A game of another size comes as a `Result`."""

    first: Entrant
    second: Entrant
    score: float
    """The score of the player who moved first."""
    games: int


class Tournament(Struct, frozen=True):
    name: str
    official: bool = False
    category: str = ""
    rules: str = ""
    winners: tuple[Entrant, ...] = ()
    won_at: float | None = None
    """When it was won, which settles which year's table marks them."""


class Facts(Struct, frozen=True):
    season_ends: tuple[float, ...] = ()
    """A result played at that very moment belongs to the new season."""
    tournaments: tuple[Tournament, ...] = ()


class Constants(NamedTuple):
    """A refereed game's starting values for BayesElo."""

    advantage: float
    drawelo: float


def unversioned(entrant: Entrant) -> Entrant:
    """The entrant without its version, so that on a ladder a new version escapes no loss and no limit."""
    return Entrant(entrant.account, entrant.kind) if entrant.version else entrant
