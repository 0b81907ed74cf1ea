"""The controls of the whole server. Any node can work them."""

from collections.abc import Awaitable, Callable

import trio
from sqlalchemy import Engine

from arena.accounts import Accounts
from arena.service.admin.door import Door
from arena.service.admin.enrolment import Enrolment
from arena.service.admin.handover import Handover
from arena.service.admin.logbook import Logbook
from arena.service.admin.people import People
from arena.store.acts import Act, list_acts

ACTS_PER_PAGE = 100


class Office:
    def __init__(
        self,
        engine: Engine,
        accounts: Accounts,
        now: Callable[[], float],
        recheck: Callable[[], Awaitable[None]],
    ) -> None:
        """`recheck` makes this node act on what has just been stored about an account."""
        self._engine = engine
        logbook = Logbook(engine, now)
        self.door = Door(logbook, accounts)
        self.enrolment = Enrolment(logbook)
        self.handover = Handover(logbook, accounts, recheck)
        self.people = People(logbook, recheck)

    async def acts(self, before: int | None) -> list[Act]:
        return await trio.to_thread.run_sync(list_acts, self._engine, None, before, ACTS_PER_PAGE)
