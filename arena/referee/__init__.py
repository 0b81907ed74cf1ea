"""One running game: turn order, clocks and its ending. Pure: it is handed the time."""

from arena.model.time_control import TimeControl
from arena.referee.log import DRAW_VERBS, OUT_VERBS, Event, Step, Verb
from arena.referee.logged_game import ReplayError
from arena.referee.referee import Opening, Referee
from arena.referee.rules import RulesError
from arena.referee.terms import Terms
from arena.referee.timing import Timing

__all__ = [
    "DRAW_VERBS",
    "OUT_VERBS",
    "Event",
    "Opening",
    "Referee",
    "ReplayError",
    "RulesError",
    "Step",
    "Terms",
    "TimeControl",
    "Timing",
    "Verb",
]
