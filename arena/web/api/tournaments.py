"""The tournaments that the server runs, in the JSON API."""

from typing import Annotated

from aiohttp import web

from arena.leagues.league import League
from arena.model import Account
from arena.service.audit_log import AdminRequest
from arena.service.members.authority import RosterView
from arena.service.tournaments.controls import TournamentControls
from arena.service.tournaments.exports import TournamentExports
from arena.service.tournaments.queries import TournamentQueries
from arena.service.tournaments.requests import FinishTime, NewTournament, SignUp, Withdrawal
from arena.service.tournaments.sign_ups import TournamentSignUps
from arena.service.tournaments.views import TournamentPreview, TournamentStatus, TournamentSummary
from arena.web.api.admin.league_settings import WITH_FILES
from arena.web.http.attachments import private_csv
from arena.web.http.routes import API, LEAGUE, LEAGUE_API, Access, Csv, Routes, Stake

routes = Routes("tournaments")

_ONE = "/tournaments/{tournament}"
TOURNAMENT_API = LEAGUE_API + _ONE


@routes.get(TOURNAMENT_API)
async def get_tournament(tournament: str, tournaments: TournamentQueries) -> TournamentStatus:
    """A tournament's state and standings."""
    return (await tournaments.view(tournament)).status


@routes.post(TOURNAMENT_API + "/sign-up", Access.ACCOUNT)
async def sign_up(
    caller: Account, tournament: str, body: SignUp, entry: TournamentSignUps
) -> TournamentSummary:
    """Sign up for a tournament."""
    return await entry.sign_up(caller, tournament, body)


@routes.post(TOURNAMENT_API + "/leave", Access.ACCOUNT)
async def leave_tournament(caller: Account, tournament: str, entry: TournamentSignUps) -> TournamentSummary:
    """Leave a tournament before it starts."""
    return await entry.leave(caller, tournament)


@routes.post(LEAGUE_API + "/admin/preview-tournament", Access.ADMIN, Stake.ALLOWED)
async def preview_tournament(
    body: Annotated[NewTournament, WITH_FILES], controls: TournamentControls
) -> TournamentPreview:
    """How many games a tournament would be, and about how long."""
    return await controls.preview(body)


@routes.post(LEAGUE_API + "/admin/tournaments", Access.ADMIN, Stake.BARS)
async def schedule_tournament(
    caller: Account, body: Annotated[NewTournament, WITH_FILES], controls: TournamentControls
) -> TournamentSummary:
    """Schedule a tournament."""
    return await controls.schedule(caller, body)


@routes.post(TOURNAMENT_API + "/withdraw", Access.ADMIN, Stake.BARS)
async def withdraw_entrant(
    caller: Account, tournament: str, body: Withdrawal, controls: TournamentControls
) -> TournamentSummary:
    """Withdraw an entrant from a tournament."""
    return await controls.withdraw(caller, tournament, body)


@routes.post(TOURNAMENT_API + "/pause", Access.ADMIN, Stake.BARS)
async def pause_tournament(
    caller: Account, tournament: str, body: AdminRequest, controls: TournamentControls
) -> TournamentSummary:
    """Pause a tournament."""
    return await controls.set_paused(caller, tournament, body, is_paused=True)


@routes.post(TOURNAMENT_API + "/resume", Access.ADMIN, Stake.BARS)
async def resume_tournament(
    caller: Account, tournament: str, body: AdminRequest, controls: TournamentControls
) -> TournamentSummary:
    """Resume a tournament."""
    return await controls.set_paused(caller, tournament, body, is_paused=False)


@routes.post(TOURNAMENT_API + "/cancel", Access.ADMIN, Stake.BARS)
async def cancel_tournament(
    caller: Account, tournament: str, body: AdminRequest, controls: TournamentControls
) -> TournamentSummary:
    """Cancel a tournament."""
    return await controls.cancel(caller, tournament, body)


@routes.post(TOURNAMENT_API + "/finish-by", Access.ADMIN, Stake.BARS)
async def finish_tournament_by(
    caller: Account, tournament: str, body: FinishTime, controls: TournamentControls
) -> TournamentSummary:
    """Set the time after which a tournament starts no game."""
    return await controls.finish_by(caller, tournament, body)


@routes.get(LEAGUE + _ONE + "/standings.csv", Access.ADMIN, Stake.ALLOWED)
@routes.get(TOURNAMENT_API + "/standings.csv", Access.ADMIN, Stake.ALLOWED)
async def export_tournament(
    request: web.Request, league: League, tournament: str, exports: TournamentExports, roster: RosterView
) -> Csv:
    """A tournament's standings, with roster ids."""
    text = await exports.standings_csv(tournament, roster)
    name = f"{league.name}-{tournament}-standings.csv"
    return private_csv(text, name, for_excel=not request.path.startswith(API))
