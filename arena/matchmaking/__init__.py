"""Who plays whom, and why not. Pure: every function is handed the time."""

from arena.matchmaking.conduct import Conduct
from arena.matchmaking.history import PairHistory
from arena.matchmaking.information import NO_STRENGTHS, Strength, Strengths
from arena.matchmaking.pairing import (
    Lineup,
    Seeker,
    held_by,
    next_due,
    next_rematch,
    pair,
    pair_one,
    released,
)
from arena.matchmaking.settings import ScheduleSettings
from arena.matchmaking.ties import Ties

__all__ = [
    "NO_STRENGTHS",
    "Conduct",
    "Lineup",
    "PairHistory",
    "ScheduleSettings",
    "Seeker",
    "Strength",
    "Strengths",
    "Ties",
    "held_by",
    "next_due",
    "next_rematch",
    "pair",
    "pair_one",
    "released",
]
