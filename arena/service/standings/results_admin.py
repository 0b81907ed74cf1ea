"""The base of the parts by which admins change results, or how they count."""

from collections.abc import Sequence
from functools import partial

from arena.model import Account
from arena.ratings import Result
from arena.service.audit_log import AuditEntry, ResultsRequest, audit_entry
from arena.service.standings.result_writer import ResultChanges, ResultWriter
from arena.store.corrections import add_rulings


class ResultsAdmin:
    def __init__(self, writer: ResultWriter) -> None:
        self._writer = writer

    def _entry(self, admin: Account, request: ResultsRequest, action: str, subject: str) -> AuditEntry:
        return audit_entry(self._writer.league.name, self._writer.now(), admin, request, action, subject)

    async def _rule(self, changes: ResultChanges, entry: AuditEntry) -> AuditEntry:
        """Store the changes, with a ruling that shows on the page of each result."""
        results = [*(new for _, new in changes.amended), *changes.added]
        changes.also = partial(add_rulings, results=results, entry=entry)
        changes.entry = entry
        await self._writer.write(changes)
        return entry


def listed(results: Sequence[Result]) -> str:
    return f"result{'s' * (len(results) > 1)} {', '.join(str(result.number) for result in results)}"
