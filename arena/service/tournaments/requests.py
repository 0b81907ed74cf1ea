"""What admins and entrants ask of a tournament."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from arena.model import Kind
from arena.service.audit_log import AdminRequest
from arena.service.settings.editing import SettingFile
from arena.tournaments.terms import MAX_ENTRANTS, MAX_GAMES

Count = Annotated[int, Meta(ge=0, le=MAX_GAMES)]


class NewTournament(AdminRequest, frozen=True, kw_only=True):
    """With neither `entrants` nor `top`, players sign up until the start."""

    name: str
    system: str
    start: Annotated[str, Meta(description='A time, or "now"')]
    games: Annotated[
        Count, Meta(description="How often each pair meets, or in the equal system for each entrant")
    ] = 2
    rounds: Count | None = None
    budget: Count | None = None
    entrants: Annotated[tuple[str, ...], Meta(max_length=MAX_ENTRANTS)] = ()
    """Usernames. In a gauntlet the first plays all the others."""
    top: Count | None = None
    qualifier: Annotated[str, Meta(description="The tournament whose `top` enter, if not the ladder's")] = ""
    finish_by: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    """`clock` and the league's other times, `absence_seconds`, `humans` and `places`. Text is converted."""
    files: dict[str, SettingFile] = field(default_factory=dict)
    """By setting, such as `book`."""


class Withdrawal(AdminRequest, frozen=True):
    username: str


class FinishTime(AdminRequest, frozen=True):
    at: Annotated[str, Meta(description='A time, "now", or "never"')]


class SignUp(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Kind = Kind.BOT
