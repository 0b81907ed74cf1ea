"""The settings that say whom a league is for."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.setting_types import Switch

_Section = Annotated[str, Meta(pattern=r"\A\S(.{0,198}\S)?\Z")]


class Membership(Struct, frozen=True):
    members: Annotated[
        Literal["all", "roster", "code", "list"], Meta(description="all, roster, code or list")
    ] = "all"
    """Who may play: everyone, the roster's students, those who enter its code, or those whom you list."""
    sections: Annotated[tuple[_Section, ...], Meta(description="a list of the roster's sections")] = ()
    """With the roster, only the students of these sections, such as Lab A or ["Lab A", "Lab B"]."""
    hidden: Switch = False
    """Whether only its members and admins can see that the league exists."""

    def __post_init__(self) -> None:
        # Either would leave open a league that was meant to be closed.
        if self.sections and self.members != "roster":
            raise ValueError('sections needs members = "roster".')
        if self.hidden and self.is_open:
            raise ValueError('hidden needs members = "roster", "code" or "list".')

    @property
    def is_open(self) -> bool:
        return self.members == "all"

    @property
    def has_list(self) -> bool:
        return self.members in ("code", "list")

    @property
    def audience(self) -> str:
        """Whom the league is open to, in words."""
        if self.sections:
            return f"the students of {' and '.join(self.sections)}"
        return {
            "all": "everyone",
            "roster": "the students on the roster",
            "code": "those who have joined with its code",
            "list": "those whom an admin has listed",
        }[self.members]
