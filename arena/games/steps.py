"""Plays any game's state in the one form that the referee knows: who acts, and their actions together."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import cast

from arena.games.programs.state import ProgramState
from arena.games.protocol import AnyState, Dealt, Prompt, Seeded, State, StepState
from arena.model import Ending, Json, Side

_SEED_BITS = 53
"""As many as a JSON number holds in every language."""


class _OneAtATime:
    """A `State` as a `StepState`."""

    __slots__ = ("_state",)

    def __init__(self, state: State) -> None:
        self._state = state

    @property
    def acting(self) -> Sequence[Side]:
        return (self._state.to_act,)

    @property
    def ending(self) -> Ending | None:
        return self._state.ending

    def prompt_for(self, side: Side) -> Prompt:
        return self._state.prompt()

    def step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        [(side, action)] = actions.items()
        return {side: self._state.apply(action)}

    def render(self) -> str:
        return self._state.render()


class Playback:
    """A state in either form, which takes its actions one by one, as a record lists them."""

    def __init__(self, state: AnyState) -> None:
        self.state = state
        self.steps = cast(StepState, state) if hasattr(state, "prompt_for") else _OneAtATime(state)
        """The same state, as a `StepState`."""
        self._dealt = state if isinstance(state, Dealt) else None
        self._seeded = state if self._dealt and isinstance(state, Seeded) else None
        self.program = state if isinstance(state, ProgramState) else None
        """The same state, if all that it is dealt after its seed is a program's replies."""
        self._sealed: dict[Side, str] = {}

    @property
    def awaits_chance(self) -> bool:
        if self._dealt is None:
            return False
        if self.program and self.program.needs_reply:
            return True
        return bool((self._seeded and self._seeded.needs_seed) or self._dealt.chance())

    def draw(self, dice: Random) -> str | None:
        """What to deal next, if chance acts next."""
        if self._seeded and self._seeded.needs_seed:
            return str(dice.getrandbits(_SEED_BITS))
        if self._dealt and (odds := self._dealt.chance()):
            return dice.choices(list(odds), list(odds.values()))[0]
        return None

    def play(self, side: Side | None, action: str) -> Mapping[Side, Json] | None:
        """What each side that acted learns, or None while the step lacks another's action."""
        if side is None:
            assert self._dealt is not None
            self._dealt.deal(action)
            return {}
        self._sealed[side] = action
        if len(self._sealed) < len(self.steps.acting):
            return None
        actions, self._sealed = dict(sorted(self._sealed.items())), {}
        return self.steps.step(actions)
