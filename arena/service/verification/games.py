"""Replaying stored games."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.games import IllegalAction
from arena.model import Ending, Reason, ScheduledGame, Side
from arena.ratings import Source
from arena.referee import DRAW_VERBS, OUT_VERBS, Event, Referee, ReplayError, Verb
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
        is_whole = len(summary.scores) > 1 or (summary.scores == [1] and summary.has_points)
        is_scored = is_whole and all(score is not None and 0 <= score <= 1 for score in summary.scores)
        return None if is_scored else f"its scores, {summary.scores}, are not those of a result"
    game = read_game(engine, league, summary.number)
    assert game is not None
    # One that has ended since its summary was read counts as running.
    ending = game.ending if summary.reason else None
    scores = [ending.score(side) if ending else None for side in game.scheduled.sides]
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
    if game.ending and game.ending.is_result and not referee.ending and not referee.out:
        _add_departure(referee, game.ending)
    ending, replayed = game.ending, referee.ending
    if ending and replayed and game.has_places and ending == replayed:
        if ending.out != replayed.out:
            return "it is stored with other sides out than its log has"
        if ending.is_cut_short != replayed.is_cut_short:
            return f"it is stored {'without' if ending.is_cut_short else 'with'} points, unlike its log"
    if game.ending == referee.ending or (game.ending == Ending(Reason.ABORTED) and not referee.started):
        return None
    if game.ending and referee.ending and not game.has_places and _are_alike(game.ending, referee.ending):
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
        return verb is Verb.DEAL or (verb is Verb.STEP and not referee.clock.running)
    if verb in OUT_VERBS:
        return _may_go_out(referee, side, action)
    if verb is Verb.REFUSE:
        return referee.has_sealed(side) or referee.may_act(side)
    if verb is Verb.SEAL and side in referee.out:
        return action in list(referee.prompt(side).known_actions) and not referee.has_sealed(side)
    if verb in (Verb.ACT, Verb.ACT_AND_HOLD, Verb.SEAL):
        return action is not None and referee.may_act(side)
    if verb is Verb.PRESS:
        return action is None and referee.has_turn(side) and not referee.may_act(side)
    if verb is Verb.OFFER_DRAW:
        is_allowed = referee.draws.offered_by is None and not referee.why_no_draw_offer(scheduled, side)
        return action is None and is_allowed
    if verb in DRAW_VERBS:
        return action is None and referee.draws.offered_by not in (None, side)
    if verb is Verb.READY:
        return referee.taken[side] and not referee.ready[side]
    return verb is not Verb.DEAL and not referee.taken[side]


def _may_go_out(referee: Referee, side: Side, reason: str | None) -> bool:
    # That is when a tournament's absent entrants go out.
    is_being_set_up = all(event.verb in (Verb.DEAL, *OUT_VERBS) for event in referee.log)
    causes = {
        Reason.RESIGNATION: referee.taken[side],
        Reason.CRASH: referee.taken[side],
        Reason.NO_SHOW: not referee.ready[side] and (referee.taken[side] or is_being_set_up),
        Reason.TIME: referee.has_turn(side),
        Reason.ILLEGAL_ACTION: side in referee.refusals,
    }
    return side not in referee.out and any(causes[each] for each in causes if each == reason)


def _add_departure(referee: Referee, ending: Ending) -> None:
    """The log of an earlier release stops short of the resignation or the missed deadline that ended it."""
    losers = referee.clock.running if ending.reason == Reason.TIME else ending.out
    for side in losers:
        if not referee.ending and _may_go_out(referee, side, ending.reason):
            referee.replay(Event(Verb.OUT, side, ending.reason))


def _are_alike(stored: Ending, replayed: Ending) -> bool:
    return (stored.reason, stored.places) == (replayed.reason, replayed.places)


def _described(ending: Ending | None) -> str:
    if ending is None:
        return "running"
    if not ending.is_plain:
        points = ", ".join(f"{each:g}" for each in ending.points)
        return f"{ending.reason} with the points {points} and the places {', '.join(map(str, ending.places))}"
    winner = "no winner" if ending.winner is None else f"a win for the {ending.winner.name.lower()} seat"
    return f"{ending.reason} with {winner}"
