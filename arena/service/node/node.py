"""A node is one server process: the accounts, and a service for each league that it owns."""

import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from functools import partial

import trio
from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from arena.accounts import Accounts, Tokens
from arena.accounts.approvals import Approvals
from arena.accounts.provider import Provider
from arena.leagues.league import League
from arena.service.accounts.account_admin import AccountAdmin
from arena.service.accounts.password_links import PasswordLinks
from arena.service.accounts.registration import RegistrationPolicy
from arena.service.accounts.sign_in import SignIns
from arena.service.audit_log import AuditLog
from arena.service.games.downloads import DownloadPacer
from arena.service.hosting.runner_tokens import RunnerTokens
from arena.service.leaving.accounts import Departures
from arena.service.leaving.download import PersonalData
from arena.service.leaving.leagues import LeagueDeletion
from arena.service.leaving.reopening import Reopener
from arena.service.mail.account_mail import AccountMail
from arena.service.mail.mail_admin import MailAdmin
from arena.service.mail.sender import MailSender
from arena.service.members.member_admin import MemberAdmin
from arena.service.members.memberships import Memberships
from arena.service.node.cluster import Cluster
from arena.service.node.database_check import DatabaseCheck
from arena.service.node.owned_leagues import OwnedLeagues
from arena.service.reports.pending import PendingCounts
from arena.service.roster.roster import Roster
from arena.service.settings.builder import LeagueBuilder
from arena.service.settings.catalog import LeagueCatalog
from arena.service.settings.editing import LeagueSettingsAdmin
from arena.service.teams.access import TeamAccess
from arena.service.teams.membership import Teams
from arena.service.timekeeper import Timekeeper
from arena.settings.server import ServerSettings
from arena.store.accounts import CREDENTIALS
from arena.store.coordination import Peer, rewrite_node, save_only_node
from arena.store.database import explaining, is_shared
from arena.store.league_settings import LEAGUE_SETTINGS
from arena.store.postgresql import engine_for_commits
from arena.store.transactions import keep_trying

_starting = partial(explaining, "The database cannot be written", OperationalError)


class Node:
    """The parts that all leagues share, and the leagues that this process owns."""

    def __init__(
        self, engine: Engine, commits: Engine, builder: LeagueBuilder, timekeeper: Timekeeper, *, plays: bool
    ) -> None:
        self.engine = engine
        self.settings = ServerSettings()
        """It is replaced when the config file is read again, so keep neither it nor a part of it."""
        self.is_shared = is_shared(engine)
        """Whether other nodes may use the database too."""
        self.commits = commits
        """What the leagues' journals write through. On SQLite it is the same engine."""
        self.timekeeper = timekeeper
        self.node_id = 1 + secrets.randbelow(2**31 - 1)
        self.owned = OwnedLeagues(engine, commits, self.node_id, timekeeper, plays=plays)
        self.cluster: Cluster | None = None
        """None on SQLite, where one node owns everything."""
        self._node: Peer | None = None
        self._served: dict[str, League] = {}
        self._database_check = DatabaseCheck(engine, timekeeper.nursery)
        self.catalog = LeagueCatalog(engine, builder, timekeeper.now, self._serve_leagues)
        self.accounts = Accounts(engine)
        self.tokens = Tokens(engine)
        self.memberships = Memberships(engine)
        audit = AuditLog(engine, timekeeper.now)
        pacer = DownloadPacer(lambda: any(service.games.running for service in self.owned.values()))
        shared = audit, lambda: self.leagues, self._recheck
        self.team_access = TeamAccess(*shared, self.tokens)
        self.runner_tokens = RunnerTokens(*shared)
        self.mail_sender = MailSender(engine, lambda: self.settings, lambda: self.leagues, timekeeper.now)
        policy = RegistrationPolicy(*shared, self.accounts)
        reopener = Reopener(engine, audit, self.catalog, self.owned.close_together, self._recheck)
        self.departures = Departures(*shared, reopener)
        parts = (
            *(self.departures, PersonalData(engine, pacer), LeagueDeletion(*shared, reopener, plays)),
            *(self, pacer, self.accounts, self.tokens, audit, policy, self.team_access, self.runner_tokens),
            Roster(*shared),
            Teams(*shared, policy),
            links := PasswordLinks(*shared, self.accounts, lambda: self.settings),
            SignIns(*shared, links),
            Provider(lambda: self.settings),
            Approvals(engine, self.tokens, timekeeper.now),
            AccountAdmin(*shared),
            MemberAdmin(*shared),
            AccountMail(*shared, lambda: self.settings),
            MailAdmin(*shared, lambda: self.settings),
            LeagueSettingsAdmin(engine, self.catalog, timekeeper),
            PendingCounts(engine, timekeeper.now),
        )
        self.parts: dict[type, object] = {type(part): part for part in parts}
        """What the web layer may ask for, by type."""

    @property
    def leagues(self) -> dict[str, League]:
        return self.catalog.leagues

    @property
    def address(self) -> str:
        """Where other nodes, and this one itself, can reach it. Ask only once it has joined."""
        assert self._node
        return self._node.address

    @property
    def trouble(self) -> str | None:
        """Why a league cannot be served, as far as this node knows without asking the others."""
        if self.cluster and not self.cluster.is_sure:
            return f"The database is away: {self.cluster.trouble or 'it does not answer'}."
        if trouble := self.owned.trouble or self._database_check.trouble:
            return trouble
        if self.cluster and (unowned := self.cluster.unowned):
            return f"The league {unowned[0]} has no owner."
        if not self.is_shared and (closed := [name for name in self.leagues if name not in self.owned]):
            return f"The league {closed[0]} is not open."
        return None if self._node else "The server is starting."

    async def check_database(self) -> None:
        """Bring `trouble` up to date with a trial write."""
        if self._node:
            await self._database_check.refresh(partial(self._try_writing, self._node))

    def _try_writing(self, node: Peer) -> None:
        with self.owned.turn_to_write:
            rewrite_node(self.engine, node)

    async def join(self, address: str) -> None:
        """Say where other nodes, and the admin commands, can reach this one."""
        node = self._node = Peer(self.node_id, address, list(self.leagues), secrets.token_urlsafe(32))
        if not self.is_shared:
            with _starting():
                await trio.to_thread.run_sync(save_only_node, self.engine, node)
            return
        self.cluster = Cluster(self.engine, node, lambda: self.leagues, self.owned, self._hear)
        await self.timekeeper.nursery.start(self.cluster.run)
        # What changed before this node was listening brought it no notice.
        await self._follow_settings()
        await self.cluster.until_placed()
        # Until now it heard no notices.
        await self._recheck()
        await self.owned.until_loaded()

    async def _serve_leagues(self) -> None:
        """Open, change and close leagues to match the catalog. In a cluster, placement opens and closes."""
        self.owned.follow(self.leagues)
        before, self._served = self._served, self.leagues
        is_changed, kept = self.leagues.keys() != before.keys(), before.keys() & self.leagues
        if any(self.leagues[name].membership != before[name].membership for name in kept):
            await self._recheck()
        if not self.is_shared:
            await self.owned.close_together([name for name in self.owned if name not in self.leagues])
            for league in self.leagues.values():
                if league.name not in self.owned:
                    await self.owned.open(league)
            if self._node and self._node.leagues != list(self.leagues):
                node = self._node._replace(leagues=list(self.leagues))
                await trio.to_thread.run_sync(save_only_node, self.engine, node)
                self._node = node
        elif self.cluster and is_changed:
            await self.cluster.until_placed()
        if is_changed:
            await self.owned.until_loaded()
        await self.owned.until_followed()

    async def _follow_settings(self) -> None:
        await keep_trying(self.catalog.refresh, "the leagues' settings")

    def _hear(self, notice: str | None) -> None:
        """Follow what another node did to an account or a league, which this one may have cached."""
        if notice is None or notice == LEAGUE_SETTINGS:
            self.timekeeper.nursery.start_soon(self._follow_settings)
        if notice is None or notice == CREDENTIALS:
            self.timekeeper.nursery.start_soon(self._recheck)

    async def _recheck(self) -> None:
        """Act on whatever has been stored about passwords, tokens, suspensions and membership."""
        await keep_trying(self._recheck_once, "the accounts")

    async def _recheck_once(self) -> None:
        await self.accounts.recheck()
        await self.tokens.recheck()
        await self.runner_tokens.recheck()
        await self.memberships.recheck()
        await self.team_access.recheck()
        for service in list(self.owned.values()):
            await service.controls.bar_the_suspended()
            await service.outsiders.bar()
            await service.tournaments.controls.withdraw_the_deleted()
        self.departures.has_news.set()


@asynccontextmanager
async def open_node(
    engine: Engine,
    leagues: Sequence[League],
    system_clock: Callable[[], float] = time.time,
    *,
    plays: bool = True,
    settings: ServerSettings | None = None,
) -> AsyncIterator[Node]:
    """Run a node. With `plays` off it serves only admins: no game is resumed or started."""
    async with AsyncExitStack() as stack:
        builder = LeagueBuilder(stack.enter_context(ExitStack()))
        commits = engine
        if is_shared(engine):
            commits = engine_for_commits(engine.url)
            stack.callback(commits.dispose)
        nursery = await stack.enter_async_context(trio.open_nursery())
        node = Node(engine, commits, builder, Timekeeper(nursery, system_clock), plays=plays)
        node.settings = settings or node.settings
        with _starting():
            await node.memberships.recheck()
            await node.catalog.configure(leagues)
        if plays:
            nursery.start_soon(node.mail_sender.run)
        if plays:
            nursery.start_soon(node.departures.keep_erasing)
        yield node
        if node.cluster:
            node.cluster.leave()
        await node.owned.close_together(list(node.owned))
        nursery.cancel_scope.cancel()
