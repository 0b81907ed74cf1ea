"""A finished game as data for learning: a line of JSON for each action, with what its player saw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from arena.model import Ending, Side
from arena.referee.log import Event, Verb
from arena.referee.logged_game import ReplayError
from arena.referee.referee import Referee

CONTENT_TYPE = "application/jsonl"
_CHOOSING_VERBS = frozenset({Verb.ACT, Verb.ACT_AND_HOLD, Verb.SEAL})
_PIECE_BYTES = 256 * 1024


class _Choice(NamedTuple):
    """What a replay knows of an action, and the referee's own `Step` leaves out."""

    listed: bytes
    is_by_referee: bool


class StepLines:
    """Replays a game with a new referee, and then gives its lines. Raises ReplayError before it gives any."""

    def __init__(
        self, referee: Referee, log: Iterable[Event], chosen: Mapping[Side, int] | None = None
    ) -> None:
        """`chosen` is how many actions each side chose itself, for a log that does not say who went out."""
        self._referee = referee
        self._steps: list[dict[Side, _Choice]] = []
        try:
            self._replay(log, chosen)
        except Exception as error:
            raise ReplayError from error

    def _replay(self, log: Iterable[Event], chosen: Mapping[Side, int] | None) -> None:
        referee = self._referee
        choices: dict[Side, _Choice] = {}
        for event in log:
            if (side := event.side) is not None and event.verb in _CHOOSING_VERBS:
                is_out = side in referee.out if chosen is None else len(referee.steps[side]) >= chosen[side]
                choices[side] = _Choice(msgspec.json.encode(referee.prompt(side).actions), is_out)
            before = sum(map(len, referee.steps))
            referee.replay(event)
            if sum(map(len, referee.steps)) > before:
                self._steps.append(dict(sorted(choices.items())))
                choices = {}

    def pieces(self, number: int, players: Sequence[str], ending: Ending | None) -> Iterator[bytes]:
        """The lines, some at a time. A game that was voided has no `ending`."""
        referee, encoder, piece = self._referee, msgspec.json.Encoder(), bytearray()
        result = ending.among(len(players)) if ending and ending.is_result else None
        told = [iter(steps) for steps in referee.steps]
        for step, choices in enumerate(self._steps):
            for side, choice in choices.items():
                own = next(told[side])
                line = {
                    "game": number,
                    "step": step,
                    "side": referee.game.side_names[side],
                    "player": players[side],
                    "observation": own.observation,
                    "actions": msgspec.Raw(choice.listed),
                    "action": own.action,
                    "result": own.result,
                    "by_referee": choice.is_by_referee,
                    "points": result and result.points[side],
                    "place": result and result.places[side],
                    "score": result and result.score(side),
                }
                piece += encoder.encode(line) + b"\n"
            if len(piece) >= _PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
        yield bytes(piece)
