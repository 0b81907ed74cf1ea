"""One node among several on PostgreSQL: it owns its share of the leagues, and knows who owns the rest."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import structlog
import trio
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.leagues.league import League
from arena.service.node.owned_leagues import OwnedLeagues
from arena.service.node.placement import place
from arena.store.coordination import NodeSession, Survey
from arena.store.coordination import Peer as Peer
from arena.store.database import first_line
from arena.store.journal import Deposed
from arena.store.postgresql import SILENCE_SECONDS, engine_for_session

log = structlog.get_logger()

_BEAT_SECONDS = 0.5
# When the database comes back, each owner gets this long to take up its own leagues again.
_REJOIN_SECONDS = 2
_OPENING_AT_ONCE = 4
# When the list of leagues changes, the other nodes get this long to follow before any league is placed.
_LISTING_SECONDS = 3

_Answer = TypeVar("_Answer")


class Cluster:
    """Keeps this node's session, and takes up or hands over leagues as their placement changes."""

    def __init__(
        self,
        engine: Engine,
        node: Peer,
        leagues: Callable[[], Mapping[str, League]],
        owned: OwnedLeagues,
        on_notice: Callable[[str | None], None],
    ) -> None:
        """`on_notice` is called with None when notices may have been missed."""
        self.node = node
        self.owners: dict[str, Peer] = {}
        """The owners of the leagues that are not this node's."""
        self.peers: list[Peer] = []
        """The other live nodes."""
        self.trouble: str | None = None
        self._engine = engine_for_session(engine.url)
        self._leagues = leagues
        self._owned = owned
        self._on_notice = on_notice
        self._locked: set[str] = set()
        self._opening: set[str] = set()
        self._failures: dict[str, str] = {}
        self._is_leaving = False
        self._turn_to_open = trio.CapacityLimiter(_OPENING_AT_ONCE)
        self._own_thread = trio.CapacityLimiter(1)
        self._heard_at = time.monotonic()
        self._patient_until = 0.0
        self._listing_until = 0.0

    @property
    def is_sure(self) -> bool:
        """Whether its locks must still hold. A node that was frozen may have lost them without knowing."""
        return self.trouble is None and time.monotonic() - self._heard_at < SILENCE_SECONDS - 1

    @property
    def unowned(self) -> list[str]:
        return [name for name in self._leagues() if name not in self._owned and name not in self.owners]

    def leave(self) -> None:
        """Take up no league from now on. Those that it has stay locked until the session ends."""
        self._is_leaving = True

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_session, nursery)
            task_status.started()
            while True:
                await trio.sleep(_BEAT_SECONDS)
                if not self.is_sure:
                    for service in self._owned.values():
                        service.stall()

    async def until_placed(self) -> None:
        """Wait, for a moment at most, until every league has an owner."""
        with trio.move_on_after(SILENCE_SECONDS):
            while self.unowned:
                await trio.sleep(0.02)

    async def _keep_session(self, nursery: trio.Nursery) -> None:
        while True:
            try:
                session = await self._ask(NodeSession, self._engine, self.node)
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

    async def _ask(self, call: Callable[..., _Answer], *arguments: object) -> _Answer:
        """Call in a thread of its own: the session would fall silent while the common ones were busy."""
        return await trio.to_thread.run_sync(call, *arguments, limiter=self._own_thread)

    async def _beat(self, session: NodeSession, nursery: trio.Nursery) -> None:
        asked_at = time.monotonic()
        leagues = self._leagues()
        if list(leagues) != self.node.leagues:
            self.node = self.node._replace(leagues=list(leagues))
            self._listing_until = asked_at + _LISTING_SECONDS
            await self._ask(session.list_leagues, self.node)
        # The survey may be older than the claim of a league that is being opened.
        known = dict.fromkeys([*leagues, *self._owned, *self._locked])
        settled = [name for name in known if name not in self._opening]
        survey = await self._ask(session.survey)
        self._note_owners(survey)
        # Else the first node to list a new league would take it, and hand over one that is being played.
        is_early = asked_at < self._listing_until and any(
            set(node.leagues) != set(leagues) for node in survey.nodes
        )
        owners = survey.owners
        wanted = {name: owners.get(name) for name in leagues} if is_early else place(survey.nodes, owners)
        mine: list[str] = []
        others: list[str] = []
        for name in settled:
            service = self._owned.get(name)
            epoch = survey.epochs.get(name)  # None if the league has been deleted.
            is_deposed = epoch is None or (service and service.context.journal.fence.epoch < epoch)
            (mine if wanted.get(name) == self.node.id and not is_deposed else others).append(name)
        await self._lock(session, mine, survey)
        await self._release(session, others)
        if self._opening or self._failures:
            await self._ask(session.end_silent_commits)
        self._heard_at, self.trouble = asked_at, None
        for name in mine:
            if name in self._locked and name not in self._owned:
                self._opening.add(name)
                nursery.start_soon(self._open, leagues[name])
        for notice in await self._ask(session.notices, _BEAT_SECONDS):
            self._on_notice(notice)

    def _note_owners(self, survey: Survey) -> None:
        others = {node.id: node for node in survey.nodes if node.id != self.node.id}
        self.peers = list(others.values())
        owners = {name: others[owner] for name, owner in survey.owners.items() if owner in others}
        earlier, self.owners = self.owners, owners
        for name, owner in earlier.items():
            if name not in owners or owners[name].id != owner.id:
                self._owned.moved(name)

    async def _lock(self, session: NodeSession, names: list[str], survey: Survey) -> None:
        if time.monotonic() < self._patient_until:
            names = [name for name in names if survey.owners[name] in (None, self.node.id)]
        if names := [name for name in names if name not in self._locked]:
            self._locked.update(await self._ask(session.try_locks, names))

    async def _release(self, session: NodeSession, names: list[str]) -> None:
        if names := [name for name in names if name in self._owned or name in self._locked]:
            await self._owned.close_together(names)
            await self._ask(session.unlock, names, self.node.id)
            for name in names:
                self._locked.discard(name)
                self._failures.pop(name, None)
                log.info("league handed over", league=name)

    async def _open(self, league: League) -> None:
        """Open a league, in a task of its own: the session must not fall silent while games are replayed."""
        name = league.name
        try:
            async with self._turn_to_open:
                # The lock may have been lost during the wait, and a claim would depose the new owner.
                if self.is_sure and name in self._locked and not self._is_leaving:
                    await self._owned.open(league)
                    self._owned.follow(self._leagues())
                    self._failures.pop(name, None)
                    log.info("league taken up", league=name)
        except Deposed:
            log.info("the league has been deleted", league=name)
        except DBAPIError as error:
            if self._failures.get(name) != (cause := first_line(error)):
                log.error("the league could not be opened", league=name, cause=cause)
            self._failures[name] = cause
        finally:
            self._opening.remove(name)
