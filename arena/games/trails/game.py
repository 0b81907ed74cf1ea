"""Trails as a league sees it: its settings and its constants."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, get_args

from msgspec import Meta, Struct

from arena.games.picture import SideColor
from arena.games.trails.state import TrailsState


class Trails(Struct, frozen=True, forbid_unknown_fields=True):
    title: ClassVar[str] = "Trails"
    perfect_information: ClassVar[bool] = True
    advantage: ClassVar[float] = 0.0
    drawelo: ClassVar[float] = 30.0
    house_bots: ClassVar[Mapping[str, str]] = {"random": "arena_client.house.any_game"}

    players: Annotated[int, Meta(ge=2, le=8, description="a number from 2 to 8")] = 4

    @property
    def side_names(self) -> tuple[str, ...]:
        return get_args(SideColor)[: self.players]

    def new_state(self) -> TrailsState:
        return TrailsState(self.players)
