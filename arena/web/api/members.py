"""Joining a league, and keeping its members and its admins, in the JSON API."""

from aiohttp import web
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Account
from arena.service.audit_log import AdminRequest
from arena.service.members.authority import AboutAccount
from arena.service.members.member_admin import AboutMembers, MemberAdmin, MemberList
from arena.web.http.joining import Joining, join
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake

routes = Routes("members")


class Joined(Struct):
    league: str


@routes.post(API + "/join", Access.ACCOUNT)
async def join_league(request: web.Request, caller: Account, body: Joining, members: MemberAdmin) -> Joined:
    """Join the league that has this code."""
    return Joined((await join(request, caller, body, members)).name)


@routes.get(LEAGUE_API + "/admin/members", Access.ADMIN, Stake.ALLOWED)
async def get_members(league: League, members: MemberAdmin) -> MemberList:
    """A league's members, its code and its admins."""
    return await members.describe(league)


@routes.post(LEAGUE_API + "/admin/members/add", Access.ADMIN, Stake.BARS)
async def add_members(
    caller: Account, league: League, body: AboutMembers, members: MemberAdmin
) -> MemberList:
    """Put people on a league's list: all of them or none."""
    return await members.add(caller, league, body)


@routes.post(LEAGUE_API + "/admin/members/remove", Access.ADMIN, Stake.BARS)
async def remove_members(
    caller: Account, league: League, body: AboutMembers, members: MemberAdmin
) -> MemberList:
    """Take people off a league's list: all of them or none."""
    return await members.remove(caller, league, body)


@routes.post(LEAGUE_API + "/admin/members/new-code", Access.ADMIN, Stake.BARS)
async def replace_league_code(
    caller: Account, league: League, body: AdminRequest, members: MemberAdmin
) -> MemberList:
    """Replace a league's code. Those who have joined stay."""
    return await members.replace_code(caller, league, body)


@routes.post(LEAGUE_API + "/admin/members/appoint", Access.SERVER_ADMIN, Stake.BARS)
async def appoint_league_admin(
    caller: Account, league: League, body: AboutAccount, members: MemberAdmin
) -> MemberList:
    """Make someone an admin of one league."""
    return await members.appoint(caller, league, body, is_admin=True)


@routes.post(LEAGUE_API + "/admin/members/dismiss", Access.SERVER_ADMIN, Stake.BARS)
async def dismiss_league_admin(
    caller: Account, league: League, body: AboutAccount, members: MemberAdmin
) -> MemberList:
    """End someone's time as an admin of one league."""
    return await members.appoint(caller, league, body, is_admin=False)
