"""The frozen values that every layer shares."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

Json = dict[str, Any]

MAX_SLOTS = 256
"""The most games that one bot may play at once in a league."""


class Side(IntEnum):
    """A position at a two-player game. In chess and RBC the first is White."""

    FIRST = 0
    SECOND = 1

    @property
    def other(self) -> "Side":
        return SIDES[1 - self]

    def __bool__(self) -> bool:
        # `if winner:` must not take a win by the first side for a draw.
        return True


SIDES = (Side.FIRST, Side.SECOND)


class Kind(StrEnum):
    BOT = "bot"
    HUMAN = "human"


class Account(NamedTuple):
    id: int
    name: str


class Entrant(NamedTuple):
    """An entrant holds a rating within a league. Humans, and bots that were never ranked, have version 0."""

    account: Account
    kind: Kind
    version: int = 0


class Reason(StrEnum):
    """Why the referee ended a game. Each game adds reasons of its own, such as `king_capture`."""

    RESIGNATION = "resignation"
    AGREEMENT = "agreement"
    TIME = "time"
    CRASH = "crash"
    NO_SHOW = "no_show"
    ABORTED = "aborted"
    SERVER_ERROR = "server_error"
    ADJUDICATION = "adjudication"
    MOVE_LIMIT = "move_limit"


@dataclass(frozen=True, slots=True)
class Ending:
    reason: str
    winner: Side | None = None

    @property
    def is_result(self) -> bool:
        return self.reason not in (Reason.ABORTED, Reason.SERVER_ERROR)

    def score(self, side: Side) -> float | None:
        if not self.is_result:
            return None
        return 0.5 if self.winner is None else float(self.winner is side)


class Origin(StrEnum):
    """Where a game came from. A reported or imported result is the ladder's."""

    LADDER = "ladder"
    CHALLENGE = "challenge"
    TOURNAMENT = "tournament"

    @property
    def is_rated(self) -> bool:
        """Whether it counts in the ladder. Clients and pages call such a game ranked."""
        return self is Origin.LADDER

    @property
    def has_stakes(self) -> bool:
        """Whether it counts in any standings."""
        return self is not Origin.CHALLENGE


@dataclass(frozen=True, slots=True)
class ScheduledGame:
    """A game as it was scheduled. Nothing in it changes afterwards, whatever the players do."""

    league: str
    number: int
    origin: Origin
    scheduled_at: float
    entrants: tuple[Entrant, ...]
    """By position."""
    code: tuple[str | None, ...] = (None, None)
    """By position, the SHA-256 of the submission that plays a hosted seat."""


class Refusal(Exception):
    """The peer's mistake, never ours. Nothing was changed, and the message is safe to show."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Suspended(Refusal):
    """A refusal that is given only to whoever has the right password or token."""

    def __init__(self) -> None:
        # A 401's body is the only text that a reconchess client shows its user.
        super().__init__("unauthorized", "This account is suspended. Ask an admin.")


class VersionLocked(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("version_locked", message)


class NotRemote(Refusal):
    """A bot tried to connect where only submitted code may play."""

    def __init__(self, message: str) -> None:
        super().__init__("hosted", message)


class SetupError(Exception):
    """Something that an admin must put right before the server can start, in one line."""
