"""How much awaits a player or an admin in a league with reported results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import trio
from sqlalchemy import Engine

from arena.model import Account
from arena.ratings import State
from arena.service.reports import procedure
from arena.store import matches
from arena.store.corrections import count_in_state


class Pending(NamedTuple):
    answers: int = 0
    """The matches that await the player's word."""
    disputes: int = 0
    """The disputed results, which only an admin is told of."""


@dataclass(frozen=True)
class PendingCounts:
    """Counts what is pending. It reads only the database, so any node can count for any league."""

    _engine: Engine
    _now: Callable[[], float]

    async def of(self, league: str, account: Account, *, is_admin: bool) -> Pending:
        open_since = self._now() - procedure.OPEN_SECONDS

        def count() -> Pending:
            mine = matches.unfinished(self._engine, league, account, open_since)
            return Pending(
                sum(procedure.awaits_word(match, account) for match in mine),
                count_in_state(self._engine, league, State.DISPUTED) if is_admin else 0,
            )

        return await trio.to_thread.run_sync(count)
