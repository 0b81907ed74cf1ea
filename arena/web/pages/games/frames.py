"""Builds the frames of a game from its log. That blocks, so do it in a thread."""

from collections.abc import Iterable, Sequence

import msgspec

from arena.games import GAME_OVER, Frame, Game, Played, State
from arena.games.protocol import WithBoard
from arena.model import SIDES, Ending, Json, Reason
from arena.model.time_control import TimeControl
from arena.referee import Event, Referee, Timing, Verb

_DRAW_REMARKS = {Verb.OFFER_DRAW: "{} offers a draw.", Verb.DECLINE_DRAW: "{} declines the draw."}
_LOSSES: dict[str, str] = {
    Reason.RESIGNATION: "resigns",
    Reason.TIME: "runs out of time",
    Reason.CRASH: "crashes",
    Reason.NO_SHOW: "does not show up",
}
_SCORES = {1.0: "1–0", 0.5: "½–½", 0.0: "0–1"}


class _AsText:
    """The frames of a game that has no board."""

    def __init__(self, game: Game) -> None:
        self._names = game.side_names

    def first_frame(self, state: State) -> Frame:
        return Frame({"text": state.render()})

    def next_frame(self, before: Frame, played: Played, result: Json, state: State) -> Frame:
        actor = "Chance" if played.side is None else self._names[played.side].capitalize()
        return Frame({"text": state.render()}, played.side, played.action, f"{actor}: {played.action}")


class FrameBuilder:
    """Replays the log on a referee of its own, so it shares nothing with the game being played."""

    def __init__(self, game: Game, timing: Timing, odds: Sequence[TimeControl | None] = ()) -> None:
        self.frames: list[Json] = []
        self._referee = Referee(game, timing, odds=odds)
        self._names = [name.capitalize() for name in game.side_names]
        self._remarks: list[str] = []
        """What has been said since the latest frame, with which the next caption begins."""
        self._artist = game if isinstance(game, WithBoard) else _AsText(game)
        self._add(self._artist.first_frame(self._referee.state), None)

    @property
    def events_seen(self) -> int:
        return len(self._referee.log)

    def extend(self, events: Iterable[Event]) -> None:
        referee = self._referee
        for event in events:
            referee.restore([event])
            verb, side, action, seconds, _ = event
            if action is not None:
                result = {} if side is None else referee.steps[side][-1].result
                played = Played(side, action, seconds)
                frame = self._artist.next_frame(self._latest, played, result, referee.state)
                self._add(frame, None if side is None else seconds)
            elif verb is Verb.PRESS:
                move = self.frames[-1]
                move.update(seconds=round((move["seconds"] or 0) + seconds, 3), clocks=self._clocks())
            elif side is not None and verb in _DRAW_REMARKS:
                self._remarks.append(_DRAW_REMARKS[verb].format(self._names[side]))

    def closing_step(self, ending: Ending) -> Json:
        """What follows the last frame of a game with a result. It has no picture of its own."""
        clocks, on_turn = self._clocks(), self._referee.clock.side
        if clocks and ending.reason == Reason.TIME:
            clocks[on_turn] = 0.0
        sentences = ["The game is drawn" if ending.winner is None else f"{self._names[ending.winner]} wins"]
        if ending.reason in _LOSSES:
            loser = on_turn if ending.winner is None else ending.winner.other
            sentences.insert(0, f"{self._names[loser]} {_LOSSES[ending.reason]}")
        elif ending.reason != GAME_OVER:
            sentences[0] += f" by {ending.reason.replace('_', ' ')}"
        return {
            "label": _SCORES[ending.score(SIDES[0]) or 0.0],
            "caption": " ".join([*self._remarks, *(f"{sentence}." for sentence in sentences)]),
            "clocks": clocks,
        }

    def _add(self, frame: Frame, seconds: float | None) -> None:
        self._latest = frame
        self.frames.append(
            {
                "picture": frame.picture,
                "side": frame.side,
                "label": frame.label,
                "number": frame.number,
                "caption": " ".join([*self._remarks, frame.caption]),
                "seconds": seconds and round(seconds, 3),
                "clocks": self._clocks(),
            }
        )
        self._remarks.clear()

    def _clocks(self) -> list[float] | None:
        clock = self._referee.clock
        return [round(clock.seconds_left(side, 0), 3) for side in SIDES] if clock.control else None


def encode_frames(
    game: Game, timing: Timing, log: Iterable[Event], ending: Ending, odds: Sequence[TimeControl | None] = ()
) -> bytes:
    """A finished game, as replay.js fetches it."""
    builder = FrameBuilder(game, timing, odds)
    builder.extend(log)
    return msgspec.json.encode({"frames": builder.frames, "closing": builder.closing_step(ending)})
