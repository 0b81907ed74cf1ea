"""Pig: roll a die as often as you dare. Holding banks the turn's points, and a 1 loses them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from arena.games import Ending, IllegalAction, Json, Prompt, Side

DIE = {str(face): 1 / 6 for face in range(1, 7)}


class PigState:
    def __init__(self, goal: int) -> None:
        self.to_act = Side.FIRST
        self.ending: Ending | None = None
        self.goal = goal
        self.banked = [0, 0]
        self.at_stake = 0
        self.is_rolling = False

    def prompt(self) -> Prompt:
        observation = {
            "mine": self.banked[self.to_act],
            "theirs": self.banked[self.to_act.other],
            "at_stake": self.at_stake,
        }
        return Prompt(observation, ["roll", "hold"] if self.at_stake else ["roll"])

    def apply(self, action: str) -> Json:
        if action not in self.prompt().actions:
            raise IllegalAction("roll, or hold once you have points at stake")
        if action == "roll":
            self.is_rolling = True
        else:
            self.banked[self.to_act] += self.at_stake
            self._end_turn()
        return {}

    def chance(self) -> Mapping[str, float]:
        return DIE if self.is_rolling else {}

    def deal(self, action: str) -> None:
        self.is_rolling = False
        if action == "1":
            self._end_turn()
            return
        self.at_stake += int(action)
        if self.banked[self.to_act] + self.at_stake >= self.goal:
            self.ending = Ending("goal_reached", winner=self.to_act)

    def render(self) -> str:
        return f"{self.banked[0]} to {self.banked[1]}, with {self.at_stake} at stake"

    def _end_turn(self) -> None:
        self.at_stake = 0
        self.to_act = self.to_act.other


@dataclass(frozen=True)
class Pig:
    title: ClassVar[str] = "Pig"
    side_names: ClassVar[tuple[str, str]] = ("first", "second")
    perfect_information: ClassVar[bool] = True
    advantage: ClassVar[float] = 0.0
    drawelo: ClassVar[float] = 0.01
    house_bots: ClassVar[Mapping[str, str]] = {"random": "arena_client.house.any_game"}

    goal: int = 100

    def __post_init__(self) -> None:
        if not 1 <= self.goal <= 1000:
            raise ValueError("goal must be from 1 to 1000.")

    def new_state(self) -> PigState:
        return PigState(self.goal)
