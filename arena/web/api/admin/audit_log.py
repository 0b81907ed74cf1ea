"""The audit logs in the JSON API: each league's, which is public, and the server's."""

from typing import Annotated

from msgspec import Meta, Struct

from arena.leagues.league import League
from arena.service.audit_log import AuditEntry, AuditLog
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake

routes = Routes("admin")

_Limit = Annotated[int, Meta(ge=1, le=1000)]


class AuditEntries(Struct):
    acts: list[AuditEntry]


class LogQuery(Struct):
    before: Annotated[int, Meta(ge=0, lt=2**31)] | None = None
    limit: _Limit = 50


class ServerLogQuery(LogQuery):
    limit: _Limit = 100


@routes.get(LEAGUE_API + "/log")
async def get_league_log(league: League, query: LogQuery, audit: AuditLog) -> AuditEntries:
    """What admins did in a league, the latest first."""
    return AuditEntries(await audit.entries(league.name, query.before, query.limit))


@routes.get(API + "/admin/log", Access.ADMIN, Stake.ALLOWED)
async def get_server_log(query: ServerLogQuery, audit: AuditLog) -> AuditEntries:
    """What admins did to registration, accounts and the roster, the latest first."""
    return AuditEntries(await audit.entries(None, query.before, query.limit))
