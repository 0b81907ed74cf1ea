"""The state of a game that is a program, as its logged replies leave it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from arena.games.programs.replies import Message, Reply
from arena.games.protocol import GAME_OVER, Prompt
from arena.model import Ending, Json, Reason, Side

MAX_GAME_BYTES = 128 * 1024 * 1024
_REFEREES_REASONS = frozenset(Reason) - {Reason.MOVE_LIMIT}


class Question(NamedTuple):
    """What the program must answer before its game can go on."""

    message: Json
    history: Sequence[tuple[Json, str]]
    """Each earlier message with its reply, from which a new process can catch up."""
    players: int
    actions: Mapping[Side, str]
    prompts: Mapping[Side, Prompt]


def act_message(actions: Mapping[Side, str]) -> Json:
    return {"type": "act", "actions": {str(side): actions[side] for side in sorted(actions)}}


class ProgramState:
    """It is dealt the seed and the first reply, and then each step's reply just before that step."""

    def __init__(self, players: int, settings: Json) -> None:
        self.acting: tuple[Side, ...] = ()
        self.ending: Ending | None = None
        self._start: Json = {"type": "start", "seed": None, "players": players, "settings": settings}
        self._players = players
        self._history: list[tuple[Json, str]] = []
        self._reply = Reply()
        self._next_line = ""
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        """Whether the game must end as it stands. With no result, a side could void it by long actions."""
        return self._bytes > MAX_GAME_BYTES

    @property
    def needs_seed(self) -> bool:
        return self._start["seed"] is None

    @property
    def needs_reply(self) -> bool:
        return not (self.needs_seed or self._history)

    def question(self, actions: Mapping[Side, str]) -> Question:
        message = act_message(actions) if self._history else self._start
        prompts = {side: self.prompt_for(side) for side in actions}
        return Question(message, self._history, self._players, actions, prompts)

    def chance(self) -> Mapping[str, float]:
        return {}

    def deal(self, action: str) -> None:
        if self.needs_seed:
            self._start["seed"] = int(action)
        elif self._history:
            self._next_line = action
        else:
            self._take(self._start, action)

    def prompt_for(self, side: Side) -> Prompt:
        turn = self._reply.turns[side]
        return Prompt(turn.observation, turn.actions, turn.default)

    def step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        line, self._next_line = self._next_line, ""
        self._take(act_message(actions), line)
        return {}

    def points(self) -> Sequence[float]:
        return self._reply.points

    def render(self) -> str:
        return self._reply.text or ""

    def messages(self) -> Sequence[Message]:
        """What was said in the latest step."""
        return self._reply.messages

    def picture(self) -> Json | None:
        picture: Json | None = msgspec.json.decode(self._reply.picture)
        return picture

    def view(self) -> Any:
        return msgspec.json.decode(self._reply.view)

    def _take(self, message: Json, line: str) -> None:
        self._reply = reply = msgspec.json.decode(line, type=Reply)
        self._history.append((message, line))
        self._bytes += len(line)
        self.acting = tuple(map(Side, sorted(reply.turns)))
        if not reply.turns:
            reason = GAME_OVER if reply.reason in _REFEREES_REASONS else reply.reason or GAME_OVER
            self.ending = Ending(reason, points=reply.points)
