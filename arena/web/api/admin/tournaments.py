"""Registered tournaments and their winners in the JSON API."""

from msgspec import Struct

from arena.model import Kind
from arena.model.times import Time, as_datetime
from arena.service.admin.facts import FactsAdmin
from arena.service.reports.queries import ReportQueries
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


routes.post_to(FactsAdmin.register_tournament, LEAGUE_API + "/tournaments", Access.ADMIN, Stake.BARS)
routes.post_to(FactsAdmin.name_winners, LEAGUE_API + "/winners", Access.ADMIN, Stake.BARS)


@routes.get(LEAGUE_API + "/tournaments")
def list_tournaments(reports: ReportQueries, scheduled: TournamentQueries) -> Tournaments:
    """The registered tournaments, and those that the server runs."""
    replies = []
    for each in reports.tournaments:
        winners = [TournamentWinner(winner.account.name, winner.kind) for winner in each.winners]
        won_at = as_datetime(each.won_at)
        replies.append(TournamentReply(each.name, each.official, each.category, each.rules, winners, won_at))
    return Tournaments(replies, scheduled.summaries())
