"""Registered tournaments and their winners in the JSON API."""

from msgspec import Struct

from arena.model import Account, Kind
from arena.model.times import Time, as_datetime
from arena.service.admin.registered_tournaments import RegisteredTournaments, TournamentRegistration, Winners
from arena.service.audit_log import AuditEntry
from arena.service.tournaments.queries import TournamentQueries
from arena.service.tournaments.views import TournamentSummary
from arena.web.http.routes import LEAGUE_API, Access, Routes, Stake

routes = Routes("admin")


class TournamentWinner(Struct):
    name: str
    kind: Kind


class TournamentReply(Struct):
    name: str
    official: bool
    category: str
    rules: str
    winners: list[TournamentWinner]
    won_at: Time | None


class Tournaments(Struct):
    tournaments: list[TournamentReply]
    scheduled: list[TournamentSummary]
    """Those that the server runs."""


@routes.get(LEAGUE_API + "/tournaments")
def list_tournaments(tournaments: RegisteredTournaments, scheduled: TournamentQueries) -> Tournaments:
    """The registered tournaments, and those that the server runs."""
    replies = []
    for each in tournaments.registered:
        winners = [TournamentWinner(winner.account.name, winner.kind) for winner in each.winners]
        won_at = as_datetime(each.won_at)
        replies.append(TournamentReply(each.name, each.official, each.category, each.rules, winners, won_at))
    return Tournaments(replies, scheduled.summaries())


@routes.post(LEAGUE_API + "/tournaments", Access.ADMIN, Stake.BARS)
async def register_tournament(
    caller: Account, body: TournamentRegistration, tournaments: RegisteredTournaments
) -> AuditEntry:
    """Register or amend a tournament."""
    return await tournaments.register(caller, body)


@routes.post(LEAGUE_API + "/winners", Access.ADMIN, Stake.BARS)
async def name_winners(caller: Account, body: Winners, tournaments: RegisteredTournaments) -> AuditEntry:
    """Name a tournament's winners."""
    return await tournaments.name_winners(caller, body)
