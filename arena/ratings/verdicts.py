"""What a result did to the ratings, or why it did nothing."""

from msgspec import Struct

from arena.model import Entrant
from arena.ratings.results import Finish, Result, State


class Change(Struct, frozen=True, gc=False):
    entrant: Entrant
    name: str
    """As in the table's row."""
    table: str
    before: float | None
    after: float | None
    """Either is None while the rules hide it."""
    template: str
    figures: tuple[float, ...] = ()
    """Worded only when asked for, since a book keeps every change."""

    @property
    def arithmetic(self) -> str:
        return self.template.format(*self.figures)


class Verdict(Struct, frozen=True, gc=False):
    changes: tuple[Change, ...] = ()
    """Empty from a fitted book, where no result has a change of its own."""
    reason: str | None = None
    """Why the result does not count, as a sentence."""

    @property
    def counted(self) -> bool:
        return self.reason is None


class Point(Struct, frozen=True, gc=False):
    at: float
    rating: float
    number: int | None = None
    """The result that led here. None for the work of time, such as decay or a season's end."""


class Curve(Struct, frozen=True):
    """One row's rating over time."""

    table: str
    name: str
    points: tuple[Point, ...]


PRACTICE = Verdict(reason="It was a practice game.")
DRAWN = Verdict(reason="Draws do not count.")
NOT_TWO_PLAYERS = Verdict(reason="Only games of two players count.")
SOLO = Verdict(reason="These rules compare players, and it had only one.")
TEAMS = Verdict(reason="These rules rate no teams: a game of more than two needs a place for each player.")
RANKING = Verdict(reason="These rules rate two players or two teams, and not a ranking of more.")
NOT_YET_PLAYED = Verdict(reason="It is dated in the future.")
_SELF_PLAY = Verdict(reason="One player held two seats.")
_BY_STATE = {
    State.AWAITING: Verdict(reason="It awaits confirmation."),
    State.DISPUTED: Verdict(reason="It is disputed."),
    State.VOIDED: Verdict(reason="An admin voided it."),
    State.WITHDRAWN: Verdict(reason="Its reporter withdrew it."),
}
_BY_FINISH = {
    Finish.VOID: Verdict(
        reason="It is void: it was spoilt in play, as by a state load, rewind or fast-forward."
    ),
    Finish.NO_CONTEST: Verdict(reason="It was no contest: a player gave no input."),
}


def set_aside(result: Result) -> Verdict | None:
    """The verdict on a result that every rule set treats as never played. None for any other."""
    if verdict := _BY_STATE.get(result.state) or _BY_FINISH.get(result.details.finish):
        return verdict
    return _SELF_PLAY if len({seat.entrant for seat in result.seats}) < len(result.seats) else None
