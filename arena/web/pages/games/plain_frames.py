"""The frames of a game that has no board of its own, as plain-board.js draws them."""

import msgspec

from arena.games import Frame, Played
from arena.games.programs import ProgramState
from arena.model import Json
from arena.referee import Referee

_LONGEST_LABEL = 80
_LONGEST_CAPTION = 500


class PlainFrames:
    """Gives the state's picture if it has one, and otherwise its text, with what was said in the step."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._earlier: dict[bytes, int] = {}
        """Where each shape is in the frame before."""

    def words_for(self, played: Played) -> Frame:
        """A frame with no picture yet."""
        actor = "Chance" if played.side is None else self._referee.game.side_names[played.side].capitalize()
        action = played.action or "(nothing)"
        caption = _cut(f"{actor}: {action}", _LONGEST_CAPTION)
        return Frame({}, played.side, _cut(action, _LONGEST_LABEL), caption)

    def picture(self) -> Json:
        """The next frame's."""
        messages = self._messages()
        return self._board() | ({"messages": messages} if messages else {})

    def _messages(self) -> list[Json]:
        """A public game's frames are sent during play, so they hold no private message."""
        state, game = self._referee.state, self._referee.game
        names = [name.capitalize() for name in game.side_names]
        return [
            {
                "text": each.text,
                "side": each.sender,
                "from": "Game" if each.sender is None else names[each.sender],
                "to": None if each.to is None else [names[side] for side in each.to if side != each.sender],
            }
            for each in (state.messages() if isinstance(state, ProgramState) else ())
            if each.to is None or not game.perfect_information
        ]

    def _board(self) -> Json:
        """A run of shapes that the frame before also has is given as [start, count]."""
        earlier, self._earlier = self._earlier, {}
        if (picture := self._referee.picture()) is None:
            return {"text": self._referee.render()}
        parts: list[Json | list[int]] = []
        for index, shape in enumerate(filter(_is_for_spectators, picture["shapes"])):
            key = msgspec.json.encode(shape)
            self._earlier[key] = index
            if (found := earlier.get(key)) is None:
                parts.append(shape)
            elif parts and isinstance(run := parts[-1], list) and sum(run) == found:
                run[1] += 1
            else:
                parts.append([found, 1])
        return {"drawing": picture | {"shapes": parts}}


def _is_for_spectators(shape: Json) -> bool:
    return "only" not in shape and not shape.keys().isdisjoint(("color", "outline", "text", "data"))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
