"""Who plays whom, and why not. Pure: it is handed the time."""

from arena.matchmaking.conduct import Conduct
from arena.matchmaking.history import PairHistory, Ties
from arena.matchmaking.settings import ScheduleSettings

__all__ = ["Conduct", "PairHistory", "ScheduleSettings", "Ties"]
