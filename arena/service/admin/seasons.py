"""Ending a season."""

from msgspec.structs import replace

from arena.model import Account, Refusal
from arena.model.times import to_the_minute
from arena.service.audit_log import AuditEntry, ResultsRequest
from arena.service.standings.result_writer import ResultChanges
from arena.service.standings.results_admin import ResultsAdmin
from arena.service.typed_times import parse_past

_SHORTEST_SEASON_SECONDS = 3600


class SeasonEnd(ResultsRequest, frozen=True):
    at: str = ""


class SeasonAdmin(ResultsAdmin):
    async def end(self, admin: Account, request: SeasonEnd) -> AuditEntry:
        writer = self._writer
        if not writer.reporting.seasons:
            raise Refusal("invalid", "This league's rules have no seasons for an admin to end.")
        async with writer.turn:
            at, facts = parse_past(request.at, writer.now()), writer.facts
            # It cannot be undone, so a second click must not end a second season.
            if any(abs(at - end) < _SHORTEST_SEASON_SECONDS for end in facts.season_ends):
                raise Refusal("conflict", "A season already ended within an hour of that time.")
            subject = f"as of {to_the_minute(at)} UTC"
            entry = self._entry(admin, request, "ended a season", subject)
            facts = replace(facts, season_ends=tuple(sorted([*facts.season_ends, at])))
            await writer.write(ResultChanges(facts=facts, entry=entry))
            return entry
