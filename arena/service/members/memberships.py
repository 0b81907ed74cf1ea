"""What a node knows of who may see, play in and run each league."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import trio
from sqlalchemy import Engine

from arena.leagues.league import League
from arena.model import Account
from arena.service.listeners import call_safely
from arena.service.members.directory import MemberDirectory, read_directory
from arena.store.transactions import transact


class Memberships:
    """Answers from memory, since a reconchess client is checked nine times a turn."""

    def __init__(self, engine: Engine) -> None:
        self.directory = MemberDirectory()
        self._engine = engine
        self._rechecking = trio.Lock()
        self._watchers: set[Callable[[], None]] = set()

    def may_see(self, league: League, viewer: Account | None) -> bool:
        """The answer for anyone but a server admin, who sees every league."""
        if not league.membership.hidden:
            return True
        directory = self.directory
        return viewer is not None and (
            directory.is_member(league, viewer) or directory.is_admin(league.name, viewer)
        )

    async def recheck(self) -> None:
        async with self._rechecking:
            self.directory = await transact(self._engine, read_directory)
            for watcher in list(self._watchers):
                call_safely(watcher)

    @contextmanager
    def watching(self, on_change: Callable[[], None]) -> Iterator[None]:
        """Call this whenever anyone's membership may have changed."""
        self._watchers.add(on_change)
        try:
            yield
        finally:
            self._watchers.remove(on_change)
