"""Changes what is stored of leagues that are being served, which then start from the database again."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import trio
from sqlalchemy import Connection, Engine

from arena.service.audit_log import AuditLog
from arena.service.settings.catalog import LeagueCatalog
from arena.store.database import is_shared
from arena.store.leaving.leagues import depose_owners, read_epochs
from arena.store.teams import lock_teams
from arena.store.transactions import keep_trying, transact

_REOPENING_SECONDS = 5


@dataclass(eq=False)
class Reopener:
    _engine: Engine
    _audit: AuditLog
    _catalog: LeagueCatalog
    _close: Callable[[list[str]], Awaitable[None]]
    _recheck: Callable[[], Awaitable[None]]

    async def rewrite(self, leagues: set[str], work: Callable[[Connection], None]) -> None:
        """Run a transaction after which no node writes, or keeps, what it knew of these leagues."""

        def fenced(connection: Connection) -> dict[str, int]:
            lock_teams(connection)
            epochs = depose_owners(connection, leagues)
            work(connection)
            return epochs

        async with self._catalog.turn:
            try:
                # On SQLite a commit does not look at its epoch.
                if not is_shared(self._engine):
                    await self._close(sorted(leagues))
                epochs = await self._audit.transact(fenced)
            finally:
                await keep_trying(self._catalog.serve_stored, "the leagues' settings")
        await self._recheck()
        unclaimed = {each for each in epochs.items() if each[0] in self._catalog.leagues}
        with trio.move_on_after(_REOPENING_SECONDS):
            while unclaimed & (await transact(self._engine, read_epochs)).items():
                await trio.sleep(0.05)
