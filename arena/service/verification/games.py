"""Replaying stored games."""

import copy
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.games import IllegalAction
from arena.model import SIDES, Ending, Reason, ScheduledGame
from arena.ratings import Source
from arena.referee import DRAW_VERBS, Event, Referee, ReplayError, Verb
from arena.store.inspection import GameSummary, skipped_numbers, summaries
from arena.store.leagues import StoredGame, read_game

_OTHER_RULES = "the rules no longer give the game that was played"


class Checked(NamedTuple):
    number: int
    problem: str | None


def check_games(engine: Engine, league: str) -> Iterator[Checked]:
    expected, skipped = 1, skipped_numbers(engine, league)
    for summary in summaries(engine, league):
        for gap in _without(range(expected, summary.number), skipped):
            yield Checked(gap[0], "it is missing" + f", and so is every one up to {gap[-1]}" * (len(gap) > 1))
        expected = summary.number + 1
        try:
            problem = _problem(engine, league, summary)
        except DBAPIError:
            raise
        except Exception as error:
            # Damaged rows can fail anywhere, a game's own code included.
            problem = f"it cannot be read ({type(error).__name__}: {error})"
        yield Checked(summary.number, problem)


def _without(numbers: range, skipped: Iterable[range]) -> Iterator[range]:
    start = numbers.start
    for run in (run for run in skipped if run.start in numbers):
        if start < run.start:
            yield range(start, run.start)
        start = run.stop
    if start < numbers.stop:
        yield range(start, numbers.stop)


def _problem(engine: Engine, league: str, summary: GameSummary) -> str | None:
    if (summary.ended_at is None) != (summary.reason is None):
        return "it has only half of an ending"
    if Source(summary.source) is not Source.REFEREED:
        is_scored = len(summary.scores) > 1 and set(summary.scores) <= {0, 0.5, 1}
        return None if is_scored else f"its scores, {summary.scores}, are not those of a result"
    game = read_game(engine, league, summary.number)
    assert game is not None
    # One that has ended since its summary was read counts as running.
    ending = game.ending if summary.reason else None
    scores = [ending.score(side) if ending else None for side in SIDES]
    if summary.scores != scores:
        return f"its scores are {summary.scores}, where its ending gives {scores}"
    # The log of a game that failed may be what made it fail.
    return None if summary.reason == Reason.SERVER_ERROR else _replay(game)


def _replay(game: StoredGame) -> str | None:
    referee = game.new_referee()
    cause = f", so it is damaged or {_OTHER_RULES}" if game.has_digest else ""
    for index, event in enumerate(game.events):
        if not _is_in_turn(game.scheduled, referee, event):
            return f"event {index} of its log is out of turn{cause}"
        try:
            referee.replay(event)
        except IllegalAction:
            return f"event {index} of its log is an illegal action{cause}"
        except ReplayError:
            return _OTHER_RULES
    if game.ending in _possible_endings(referee):
        return None
    stored = f"it is stored as {_described(game.ending)}"
    if referee.ending:
        return f"{stored}, but its log ends in {_described(referee.ending)}"
    return f"{stored}, which its log does not lead to"


def _is_in_turn(scheduled: ScheduledGame, referee: Referee, event: Event) -> bool:
    verb, side, action, seconds, _ = event
    if referee.ending or not seconds >= 0:
        return False
    if side is None:
        return verb is Verb.DEAL
    if verb in (Verb.ACT, Verb.ACT_AND_HOLD):
        return action is not None and referee.may_act(side)
    if verb is Verb.PRESS:
        return action is None and referee.has_turn(side) and not referee.may_act(side)
    if verb is Verb.OFFER_DRAW:
        is_allowed = referee.draws.offered_by is None and not referee.why_no_draw_offer(scheduled, side)
        return action is None and is_allowed
    if verb in DRAW_VERBS:
        return action is None and referee.draws.offered_by is side.other
    if verb is Verb.READY:
        return referee.taken[side] and not referee.ready[side]
    return verb is not Verb.DEAL and not referee.taken[side]


def _possible_endings(referee: Referee) -> list[Ending | None]:
    """The endings that fit a log. It records only the point of a resignation or a missed deadline."""
    if referee.ending:
        return [referee.ending]
    endings: list[Ending | None] = [None]
    for loser in (side for side in SIDES if referee.taken[side]):
        endings += [Ending(Reason.RESIGNATION, loser.other), Ending(Reason.CRASH, loser.other)]
        if not referee.ready[loser]:
            endings.append(Ending(Reason.NO_SHOW, loser.other))
    return [*endings, _on_time(referee) if referee.started else Ending(Reason.ABORTED)]


def _on_time(referee: Referee) -> Ending | None:
    flagged = copy.copy(referee)
    flagged.run_clock(0)
    flagged.check(math.inf)
    return flagged.ending


def _described(ending: Ending | None) -> str:
    if ending is None:
        return "running"
    winner = "no winner" if ending.winner is None else f"a win for the {ending.winner.name.lower()} seat"
    return f"{ending.reason} with {winner}"
