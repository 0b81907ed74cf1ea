"""One node among several on PostgreSQL: it owns its share of the leagues, and knows who owns the rest."""

import time
from collections.abc import Callable, Mapping

import structlog
import trio
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.league import League
from arena.service.halls import Halls
from arena.service.placement import place
from arena.store.coordination import Session, Survey
from arena.store.database import SILENCE_SECONDS, first_line
from arena.store.nodes import Peer

log = structlog.get_logger()

_BEAT_SECONDS = 0.5
# When the database comes back, each owner gets this long to take up its own leagues again.
_REJOIN_SECONDS = 2


class Cluster:
    def __init__(
        self,
        engine: Engine,
        node: Peer,
        leagues: Mapping[str, League],
        halls: Halls,
        on_notice: Callable[[str | None], None],
    ) -> None:
        """`on_notice` is called with None when notices may have been missed."""
        self.node = node
        self.owners: dict[str, Peer] = {}
        """Of the leagues that are not this node's."""
        self.trouble: str | None = None
        self._engine = engine
        self._leagues = leagues
        self._halls = halls
        self._on_notice = on_notice
        self._locked: set[str] = set()
        self._opening: set[str] = set()
        self._heard_at = time.monotonic()
        self._patient_until = 0.0

    @property
    def is_sure(self) -> bool:
        """Whether its locks must still hold. A node that was frozen may have lost them without knowing."""
        return self.trouble is None and time.monotonic() - self._heard_at < SILENCE_SECONDS - 1

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_session, nursery)
            task_status.started()
            while True:
                await trio.sleep(_BEAT_SECONDS)
                if not self.is_sure:
                    for hall in self._halls.values():
                        hall.stall()

    async def until_placed(self) -> None:
        """Wait, for a moment at most, until every league has an owner."""
        with trio.move_on_after(SILENCE_SECONDS):
            while any(name not in self._halls and name not in self.owners for name in self._leagues):
                await trio.sleep(0.02)

    async def _keep_session(self, nursery: trio.Nursery) -> None:
        while True:
            try:
                session = await trio.to_thread.run_sync(Session, self._engine, self.node)
                try:
                    self._locked.clear()
                    if self.trouble:
                        self._patient_until = time.monotonic() + _REJOIN_SECONDS
                        self._on_notice(None)
                    while True:
                        await self._beat(session, nursery)
                finally:
                    session.close()
            except DBAPIError as error:
                if self.trouble is None:
                    log.error("the database is away", cause=first_line(error))
                self.trouble = first_line(error)
                await trio.sleep(_BEAT_SECONDS)

    async def _beat(self, session: Session, nursery: trio.Nursery) -> None:
        asked_at = time.monotonic()
        survey = await trio.to_thread.run_sync(session.survey)
        self._note_owners(survey)
        wanted = place(survey.nodes, {name: claim.owner for name, claim in survey.claims.items()})
        for name, league in self._leagues.items():
            if name in self._opening:
                continue
            claim, hall = survey.claims[name], self._halls.get(name)
            if wanted.get(name) != self.node.id or (hall and hall.journal.fence.epoch < claim.epoch):
                await self._release(session, name)
            elif await self._lock(session, name, claim.owner) and hall is None:
                self._opening.add(name)
                nursery.start_soon(self._open, league)
        self._heard_at, self.trouble = asked_at, None
        for notice in await trio.to_thread.run_sync(session.notices, _BEAT_SECONDS):
            self._on_notice(notice)

    def _note_owners(self, survey: Survey) -> None:
        others = {node.id: node for node in survey.nodes if node.id != self.node.id}
        owners = {name: others[claim.owner] for name, claim in survey.claims.items() if claim.owner in others}
        earlier, self.owners = self.owners, owners
        for name, owner in earlier.items():
            if owners.get(name) != owner:
                self._halls.moved(name)

    async def _lock(self, session: Session, name: str, owner: int | None) -> bool:
        may_try = owner in (None, self.node.id) or time.monotonic() >= self._patient_until
        if name not in self._locked and may_try and await trio.to_thread.run_sync(session.try_lock, name):
            self._locked.add(name)
        return name in self._locked

    async def _release(self, session: Session, name: str) -> None:
        if name in self._halls or name in self._locked:
            await self._halls.close(name)
            await trio.to_thread.run_sync(session.unlock, name, self.node.id)
            self._locked.discard(name)
            log.info("league handed over", league=name)

    async def _open(self, league: League) -> None:
        """In a task of its own: the session must not fall silent while many games are replayed."""
        try:
            await self._halls.open(league)
            log.info("league taken up", league=league.name)
        except DBAPIError as error:
            log.error("the league could not be opened", league=league.name, cause=first_line(error))
        finally:
            self._opening.remove(league.name)
