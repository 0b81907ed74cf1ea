"""Checking that what is stored makes sense, beside a running server or without one. Nothing is written."""

from arena.service.verification.cut_offs import check_cut_offs
from arena.service.verification.games import check_games
from arena.service.verification.ratings import check_ratings
from arena.service.verification.tournaments import check_tournaments

__all__ = ["check_cut_offs", "check_games", "check_ratings", "check_tournaments"]
