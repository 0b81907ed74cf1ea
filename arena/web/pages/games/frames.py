"""Builds the frames of a game from its log. That blocks, so do it in a thread."""

from collections.abc import Iterable, Sequence
from typing import cast

import msgspec

from arena.games import GAME_OVER, Frame, Played
from arena.games.programs import ProgramState
from arena.games.protocol import Seeded, WithBoard, WithPoints
from arena.model import Ending, Json, Reason, Side
from arena.model.time_control import TimeControl
from arena.model.wording import points_text, verdict_text
from arena.referee import Event, Referee, Terms, Verb
from arena.web.pages.games.plain_frames import PlainFrames

_DRAW_REMARKS = {Verb.OFFER_DRAW: "{} offers a draw.", Verb.DECLINE_DRAW: "{} declines the draw."}
_DEPARTURES: dict[str, str] = {
    Reason.RESIGNATION: "{} resigns.",
    Reason.TIME: "{} runs out of time.",
    Reason.CRASH: "{} crashes.",
    Reason.NO_SHOW: "{} does not show up.",
    Reason.ILLEGAL_ACTION: "{} is out for illegal actions.",
}
_SCORES = {1.0: "1–0", 0.5: "½–½", 0.0: "0–1"}


class FrameBuilder:
    """Replays the log on a referee of its own, so it shares nothing with the game being played.

    A frame follows each complete step. None holds a sealed action, the seed or a program's reply.
    """

    def __init__(self, terms: Terms, odds: Sequence[TimeControl | None] = ()) -> None:
        self.frames: list[Json] = []
        self._referee = referee = Referee(*terms, odds=odds)
        self.action_frames: list[list[int]] = [[] for _ in referee.sides]
        """By side, the number of the frame that shows each of its actions."""
        self._names = [name.capitalize() for name in referee.game.side_names]
        self._remarks: list[str] = []
        """What has been said since the latest frame, with which the next caption begins."""
        self._seconds: dict[Side | None, float] = {}
        """What each side's latest event took."""
        self._is_seeded = isinstance(referee.state, Seeded)
        self._program = referee.state if isinstance(referee.state, ProgramState) else None
        self._has_points = isinstance(referee.state, WithPoints)
        self._board = referee.game if isinstance(referee.game, WithBoard) else None
        self._plain = PlainFrames(referee)
        self._latest = Frame({})
        if not self._needs_seed:
            self.begin()

    @property
    def events_seen(self) -> int:
        return len(self._referee.log)

    def begin(self) -> None:
        """Add the first frame, if there is none. A game that takes a seed has nothing to show before it."""
        if not self.frames:
            self._add(
                self._board.first_frame(self._referee.state) if self._board else Frame(self._plain.picture())
            )

    def extend(self, events: Iterable[Event]) -> None:
        referee = self._referee
        for event in events:
            verb, side, action, seconds, _ = event
            counts, gone, is_seed = [*map(len, referee.steps)], len(referee.out), self._needs_seed
            referee.restore([event])
            if verb in (Verb.SEAL, Verb.ACT, Verb.ACT_AND_HOLD):
                self._seconds[side] = seconds
            if movers := [each for each in referee.sides if len(referee.steps[each]) > counts[each]]:
                self._add_step(
                    [Played(each, referee.steps[each][-1].action, self._seconds[each]) for each in movers]
                )
            elif verb is Verb.DEAL and (is_seed or self._program):
                if not self._needs_seed:
                    self.begin()
            elif verb is Verb.DEAL and action is not None:
                self._add_step([Played(None, action, seconds)])
            elif verb is Verb.PRESS:
                move = self.frames[-1]
                move.update(seconds=round((move["seconds"] or 0) + seconds, 3), clocks=self._clocks())
            elif side is not None and verb in _DRAW_REMARKS:
                self._remarks.append(_DRAW_REMARKS[verb].format(self._names[side]))
            elif side is not None and len(referee.out) > gone:
                self._remarks.append(_DEPARTURES[referee.out[side]].format(self._names[side]))

    def closing_step(self, ending: Ending) -> Json:
        """What follows the last frame of a game with a result. It has no picture of its own."""
        clocks, sentences = self._clocks(), [*self._remarks]
        for side, why in self._unlogged_departures(ending).items():
            sentences.append(_DEPARTURES[why].format(self._names[side]))
            if clocks and why == Reason.TIME:
                clocks[side] = 0.0
        label, verdict = self._outcome(ending)
        if ending.reason not in (GAME_OVER, *_DEPARTURES):
            verdict += f"{' by' if len(self._names) == 2 else ':'} {ending.reason.replace('_', ' ')}"
        return {
            "label": label,
            "caption": " ".join([*sentences, f"{verdict}."]),
            "clocks": clocks,
            "out": [*map(ending.out.get, self._referee.sides)],
        }

    def _outcome(self, ending: Ending) -> tuple[str, str]:
        """The closing step's label, and its verdict."""
        verdict = verdict_text(self._names, ending)
        if len(self._names) != 2:
            return verdict, verdict
        label = _SCORES[ending.score(Side.FIRST) or 0.0]
        if self._referee.by_points:
            label = " : ".join(map(points_text, ending.points))
        elif ending.winner is None:
            verdict = "The game is drawn"
        return label, verdict if ending.winner is None else f"{self._names[ending.winner]} wins"

    def _unlogged_departures(self, ending: Ending) -> dict[Side, str]:
        """A record, or an earlier release's log, does not say when a side went out."""
        referee = self._referee
        if referee.out or ending.out or ending.reason not in _DEPARTURES:
            return {side: why for side, why in ending.out.items() if side not in referee.out}
        losers = [side for side in referee.sides if side != ending.winner]
        return dict.fromkeys(referee.clock.running if ending.winner is None else losers, ending.reason)

    @property
    def _needs_seed(self) -> bool:
        if self._program and self._program.needs_reply:
            return True
        return self._is_seeded and cast(Seeded, self._referee.state).needs_seed

    def _add_step(self, step: Sequence[Played]) -> None:
        referee, moves, captions = self._referee, [], []
        for played in step:
            if played.side is not None:
                self.action_frames[played.side].append(len(self.frames))
            if self._board:
                result = {} if played.side is None else referee.steps[played.side][-1].result
                self._latest = self._board.next_frame(self._latest, played, result, referee.state)
            frame = self._latest if self._board else self._plain.words_for(played)
            moves.append((frame.side, frame.label))
            captions.append(frame.caption)
        picture = frame.picture if self._board else self._plain.picture()
        if len(step) == 1:
            seconds = None if step[0].side is None else step[0].seconds
            self._add(Frame(picture, frame.side, frame.label, frame.caption, frame.number), seconds)
        else:
            self._add(Frame(picture, caption=" · ".join(captions)), max(played.seconds for played in step))
            self.frames[-1]["moves"] = moves

    def _add(self, frame: Frame, seconds: float | None = None) -> None:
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
        if self._has_points:
            self.frames[-1]["points"] = [*map(float, cast(WithPoints, self._referee.state).points())]
        self._remarks.clear()

    def _clocks(self) -> list[float] | None:
        clock, sides = self._referee.clock, self._referee.sides
        return [round(clock.seconds_left(side, 0), 3) for side in sides] if any(clock.controls) else None


def encode_frames(
    terms: Terms, log: Iterable[Event], ending: Ending, odds: Sequence[TimeControl | None] = ()
) -> bytes:
    """A finished game, as replay.js fetches it."""
    builder = FrameBuilder(terms, odds)
    builder.extend(log)
    builder.begin()
    return msgspec.json.encode({"frames": builder.frames, "closing": builder.closing_step(ending)})
