"""The tournaments that a league with hosted bots holds by itself, in which every bot has equal games."""

from msgspec.structs import replace

from arena.leagues.league import League
from arena.store.tournaments import TournamentPlan, TournamentRecord


def equal_games(league: League) -> TournamentPlan:
    games = league.hosting.deadline_games
    return TournamentPlan(system="equal", games=games + games % 2, everyone=True)


def qualifier_for(league: League, final: TournamentRecord, name: str) -> TournamentRecord:
    """The tournament that finds a final's entrants, with the final's cut-off, clock and book."""
    own = final.plan
    plan = replace(
        equal_games(league), timing=own.timing, files=own.files, absence_seconds=own.absence_seconds
    )
    return TournamentRecord(
        name=name, plan=plan, starts_at=final.starts_at, cut_off_at=final.cut_off, barred=final.barred
    )
