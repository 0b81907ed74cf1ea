"""`arena admin`. Importing a feature's module adds its commands to the group."""

from arena.cli.admin import (
    accounts,
    cheating,
    league,
    league_settings,
    members,
    results,
    roster,
    runners,
    submissions,
    tournaments,
)
from arena.cli.admin.command import admin

__all__ = [
    "accounts",
    "admin",
    "cheating",
    "league",
    "league_settings",
    "members",
    "results",
    "roster",
    "runners",
    "submissions",
    "tournaments",
]
