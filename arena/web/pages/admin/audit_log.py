"""The pages of the audit logs: each league's, which is public, and the server's."""

from arena.leagues.league import League
from arena.model import Json
from arena.service.audit_log import AuditLog
from arena.service.reports.queries import ReportQueries
from arena.web.api.admin.audit_log import LogQuery, ServerLogQuery
from arena.web.http.rendering import Page, PrivatePage
from arena.web.http.routes import LEAGUE, Access, Routes, Stake

routes = Routes()


@routes.get(LEAGUE + "/log")
async def league_log(league: League, query: LogQuery, audit: AuditLog, reports: ReportQueries) -> Page:
    values = await _entries(audit, league.name, query)
    return Page("admin/league_log.html", tournaments=reports.tournaments, **values)


@routes.get("/admin/log", Access.ADMIN, Stake.ALLOWED)
async def server_log(query: ServerLogQuery, audit: AuditLog) -> Page:
    return PrivatePage("admin/server_log.html", **await _entries(audit, None, query))


async def _entries(audit: AuditLog, league: str | None, query: LogQuery) -> Json:
    entries = await audit.entries(league, query.before, query.limit + 1)
    return {"entries": entries[: query.limit], "has_more": len(entries) > query.limit}
