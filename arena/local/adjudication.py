"""Ends games whose result is plain, by the same rules as fastchess."""

from dataclasses import dataclass
from typing import Annotated, cast

from msgspec import Meta, Struct

from arena.games.protocol import AnyState, WithMoveCounts
from arena.games.record import Evaluation
from arena.model import Ending, Reason, Side
from arena.setting_types import Count, PositiveCount, Switch

_Centipawns = Annotated[int, Meta(ge=1, le=1_000_000, description="hundredths of a pawn, from 1 to 1000000")]


class DrawRule(Struct, frozen=True):
    """A draw once both scores have been within `score` of 0 for `movecount` moves each."""

    movenumber: Count = 0
    """The number of moves, with the opening's, before which no game is drawn."""
    movecount: PositiveCount = 1
    score: Count = 0


class ResignRule(Struct, frozen=True):
    """A loss for a side whose score has been `score` or more below 0 for `movecount` moves."""

    score: _Centipawns
    movecount: PositiveCount = 1
    twosided: Switch = False
    """Whether the opponent's scores must have been as far from 0."""


@dataclass(frozen=True, slots=True)
class Adjudication:
    draw: DrawRule | None = None
    resign: ResignRule | None = None
    max_moves: int | None = None
    """The turns that each side has after the opening before the game is drawn."""


class Adjudicator:
    """Follows one game of two sides."""

    def __init__(self, rules: Adjudication) -> None:
        self._rules = rules
        self._turns = self._level_turns = self._lopsided_turns = 0
        self._losing_turns = [0, 0]

    def judge(self, side: Side, evaluation: Evaluation | None, state: AnyState) -> Ending | None:
        """Takes a turn that the side has just finished, and returns the ending that it brings about."""
        rules = self._rules
        self._turns += 1
        if rules.resign and self._is_lost(rules.resign, side, evaluation):
            return Ending(Reason.ADJUDICATION, side.other)
        if rules.draw and self._is_drawn(rules.draw, evaluation, state):
            return Ending(Reason.ADJUDICATION)
        if rules.max_moves and self._turns >= 2 * rules.max_moves:
            return Ending(Reason.MOVE_LIMIT)
        return None

    def _is_lost(self, rule: ResignRule, side: Side, evaluation: Evaluation | None) -> bool:
        cp, mate = (evaluation.cp, evaluation.mate) if evaluation else (None, None)
        is_lopsided = mate is not None or abs(cp or 0) >= rule.score
        is_losing = is_lopsided and (mate or cp or 0) < 0
        self._lopsided_turns = self._lopsided_turns + 1 if is_lopsided else 0
        self._losing_turns[side] = self._losing_turns[side] + 1 if is_losing else 0
        if rule.twosided:
            return is_losing and self._lopsided_turns >= 2 * rule.movecount
        return self._losing_turns[side] >= rule.movecount

    def _is_drawn(self, rule: DrawRule, evaluation: Evaluation | None, state: AnyState) -> bool:
        moves_played, quiet_turns = cast(WithMoveCounts, state).move_counts()
        is_level = evaluation is not None and evaluation.cp is not None and abs(evaluation.cp) <= rule.score
        # The count starts again with a capture or a pawn's move.
        before = self._level_turns if quiet_turns else 0
        self._level_turns = before + 1 if is_level else 0
        return moves_played >= rule.movenumber and self._level_turns >= 2 * rule.movecount
