"""A game that is a program, as a league stores it: its settings, and what the program said of itself."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct, structs

from arena.games.programs.state import ProgramState
from arena.games.summaries import kind_of
from arena.model import MAX_SIDES


class Description(Struct, frozen=True):
    title: str = "Game"
    sides: tuple[str, ...] = ()
    public: bool = False
    rules: str = "bayeselo"
    clock: str = ""
    """The game's own, for a league that sets none."""
    viewer: str = ""
    """The SHA-256 of its own viewer, if it has one."""


class ProgramGame(Struct, frozen=True):
    library: ClassVar[str | None] = None
    """The name of the program in `arena/programs/libraries` that plays its variants."""
    own_variants: ClassVar[str] = r"[A-Za-z0-9][\w-]*"
    """A pattern for the games that come with the library."""
    advantage: ClassVar[float] = 0.0
    drawelo: ClassVar[float] = 97.3
    house_bots: ClassVar[Mapping[str, str]] = {"random": "arena_client.house.any_game"}

    variant: str = ""
    players: (
        Annotated[int, Meta(ge=1, le=MAX_SIDES, description=f"a number from 1 to {MAX_SIDES}")] | None
    ) = None
    """The number of sides, where the game allows a choice."""
    settings: Annotated[dict[str, Any], Meta(description="a table, such as { rows = 5 }")] = {}
    """The game's own settings, which its program and its players are given."""
    described: Description = Description()

    @property
    def name(self) -> str:
        """As a league's `game`, but without a command."""
        return f"{self.library}:{self.variant}" if self.library else "exec"

    @property
    def is_as_installed(self) -> bool:
        """Whether it is a library's own game, as it comes. Only the operator may choose any other."""
        return bool(self.library and re.fullmatch(self.own_variants, self.variant) and not self.settings)

    @property
    def summary(self) -> str:
        source = (
            f"from {type(self).__name__}'s collection" if self.library else "run by this server's own program"
        )
        return f"{self.title} is {kind_of(self)}, {source}."

    @property
    def title(self) -> str:
        return self.described.title

    @property
    def side_names(self) -> tuple[str, ...]:
        return self.described.sides or tuple(f"side {side}" for side in range(self.players or 2))

    @property
    def perfect_information(self) -> bool:
        return self.described.public

    @property
    def default_rules(self) -> str:
        return self.described.rules

    def as_described(self, description: Description) -> Self:
        variant = self.variant if self.library else ""
        players = len(description.sides) or self.players
        return structs.replace(self, variant=variant, players=players, described=description)

    def new_state(self) -> ProgramState:
        return ProgramState(len(self.side_names), self.settings)


class Exec(ProgramGame, frozen=True):
    """Any command. It is the operator's business, so it is neither stored with a game nor shown."""


class Kaggle(ProgramGame, frozen=True):
    library = "kaggle"


class PettingZoo(ProgramGame, frozen=True):
    library = "pettingzoo"
    own_variants = (
        r"(pettingzoo\.)?(atari|butterfly|classic|sisl)[./]\w+_v\d+"
        r"|(chess|connect_four|go|hanabi|leduc_holdem|rps|texas_holdem(_no_limit)?|tictactoe)_v\d+"
    )


class TextArena(ProgramGame, frozen=True):
    library = "textarena"
    house_bots: ClassVar[Mapping[str, str]] = {"random": "arena_client.starters.textarena"}
