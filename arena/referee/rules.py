"""The referee's dealings with a game's own code, which may fail."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from random import Random

import msgspec

from arena.games import Dealt, Game, Played, Prompt
from arena.games.picture import checked_picture
from arena.games.protocol import WithPicture
from arena.games.steps import Playback
from arena.model import Ending, Json, Side
from arena.referee.time_limit import call_within

Actions = Mapping[Side, str]
FAILED_ON_ACTION = "The game's rules failed on that action."


class RulesError(Exception):
    """The game's own code failed to say where the game stands, so nobody can play on."""


class Rules:
    """One game's state, and what it has said since the latest step."""

    def __init__(self, game: Game) -> None:
        self.digest = 0
        """A checksum of all that the rules have shown so far. It is stored, so what goes into it is fixed."""
        self.acting: tuple[Side, ...] = ()
        """Nobody, if chance acts next or the game is over."""
        self.ending: Ending | None = None
        self._game = game
        self._sides = len(game.side_names)
        self._is_built_in = type(game).__module__.startswith("arena.games.")
        self._has_board = hasattr(game, "board_files")
        self.restore(())

    def restore(self, actions: Iterable[Played]) -> None:
        """Make the state afresh, as these actions leave it."""
        self._playback = playback = Playback(self._game.new_state())
        for side, action, _ in actions:
            playback.play(side, action)
        self.state, self._steps = playback.state, playback.steps
        self.program = playback.program
        self._is_dealt = isinstance(self.state, Dealt)
        self._drawn = self.state if isinstance(self.state, WithPicture) else None
        self.keeps_turns = self.state is not self._steps and self._sides > 1
        """Whether a side's steps in a row make one turn."""
        self._read()

    def prompt(self, side: Side) -> Prompt:
        if (prompt := self._prompts.get(side)) is None:
            try:
                prompt = self._prompts[side] = self._steps.prompt_for(side)
            except Exception as error:
                raise RulesError from error
        return prompt

    def render(self) -> str:
        try:
            return self.state.render()
        except Exception as error:
            raise RulesError from error

    def picture(self) -> Json | None:
        """None if the game has none. One that fails or is not valid costs only the picture."""
        try:
            return checked_picture(picture) if self._drawn and (picture := self._drawn.picture()) else None
        except Exception:
            return None

    def draw(self, dice: Random) -> str | None:
        return self._playback.draw(dice)

    def deal(self, action: str) -> None:
        self._playback.play(None, action)
        self._read()
        self._add_to_digest([action])

    def step_within(self, seconds: float, actions: Actions) -> list[tuple[Side, Json, str, Json]]:
        """The same as `step`, which is interrupted if a plug-in's rules take too long."""
        return self.step(actions) if self._is_built_in else call_within(seconds, self.step, actions)

    def step(self, actions: Actions) -> list[tuple[Side, Json, str, Json]]:
        """Each side's observation, action and result. After any error but IllegalAction, call `restore`."""
        prompts = self._prompts
        for side in actions:
            if side not in prompts:
                self.prompt(side)
        results = self._steps.step(actions)
        shown = []
        for side, action in actions.items():
            shown.append((side, prompts[side].observation, action, results.get(side, {})))
        self._read()
        # An action on which the next prompts fail is as bad as one on which the step does.
        for side in self.acting:
            self.prompt(side)
        self._add_to_digest(sum(shown, ()))
        return shown

    def _read(self) -> None:
        self._prompts: dict[Side, Prompt] = {}
        try:
            ending = self._steps.ending
            self.ending = ending and ending.among(self._sides)
            is_waiting = ending or (self._is_dealt and self._playback.awaits_chance)
            self.acting = () if is_waiting else _checked_sides(self._sides, *self._steps.acting)
        except Exception as error:
            raise RulesError(str(error)) from error

    def _add_to_digest(self, shown: object) -> None:
        ending = self.ending
        # Without a board or a picture, the text is what a replay shows. Otherwise it is not worth its cost.
        text = self.render() if ending or not (self._has_board or self._drawn) else None
        outcome = ending and (ending.reason, ending.winner if ending.is_plain else ending.points)
        self.digest = zlib.crc32(msgspec.json.encode((shown, text, outcome)), self.digest)


@lru_cache(maxsize=1024, typed=True)
def _checked_sides(count: int, *acting: Side) -> tuple[Side, ...]:
    are_sides = all(type(side) is Side and side < count for side in acting)
    if not (acting and are_sides and len(set(acting)) == len(acting)):
        raise ValueError(f"{acting!r} are to act, and are not sides of this game")
    return acting


def sides_to_blame(
    actions: Actions, prompt: Callable[[Side], Prompt], works: Callable[[Actions], bool]
) -> list[Side]:
    """The sides whose actions make a step fail, though it works with others that their prompts offer.

    Refusing those keeps a bot from voiding a game that it is losing. With none, the fault is the game's.
    """
    others = {
        side: next((each for each in prompt(side).known_actions if each != action), action)
        for side, action in actions.items()
    }
    if others == actions or not works(others):
        return []
    blamed: list[Side] = []
    for side, action in actions.items():
        trial = {**others, side: action}
        if trial == others or (trial != actions and works(trial)):
            others = trial
        else:
            blamed.append(side)
    return blamed
