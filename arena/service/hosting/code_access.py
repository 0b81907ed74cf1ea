"""Who may read a hosted bot's code and output: its owners, and the league's admins who do not play in it."""

from sqlalchemy import Connection

from arena.model import Account, Refusal
from arena.service.admin import self_dealing
from arena.service.admin.audit_log import AdminRequest, audit_entry, transact
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.members.authority import is_server_admin, refuse_player
from arena.store.accounts import find_login
from arena.store.audit_log import record
from arena.store.members import read_admins
from arena.store.teams import read_memberships


class CodeAccess:
    def __init__(self, context: LeagueContext, submissions: Submissions) -> None:
        self._context = context
        self._submissions = submissions

    async def may_read(self, viewer: Account, owner: Account) -> bool:
        league = self._context.league.name

        def is_owner(connection: Connection) -> bool:
            return bool(read_memberships(connection, team_id=owner.id, account_id=viewer.id, left_at=None))

        def is_admin(connection: Connection) -> bool:
            return is_server_admin(connection, viewer) or viewer in read_admins(connection).get(league, ())

        if viewer == owner or await transact(self._context.engine, is_owner):
            return True
        if not await transact(self._context.engine, is_admin):
            return False
        try:
            await self.check_impartial(viewer, "read its output")
        except Refusal:
            return False
        return True

    async def check_impartial(self, admin: Account, action: str) -> None:
        """An admin who competes would copy the best code, or replace it."""
        engine, league = self._context.engine, self._context.league.name
        if any(map(self._submissions.history, await self_dealing.own_accounts(engine, admin))):
            raise self_dealing.refusal(f"You have submitted a bot to {league}", action)
        await transact(engine, lambda connection: refuse_player(connection, admin, league, action))

    async def owner_for_admin(self, admin: Account, username: str) -> Account:
        """The account whose submissions an admin asks to read."""
        await self.check_impartial(admin, "read others' submissions")
        login = await transact(self._context.engine, lambda connection: find_login(connection, username))
        if login is None or not self._submissions.history(login.account):
            raise Refusal("not_found", f"Nobody called {username[:40]!r} has submitted a bot to this league.")
        return login.account

    async def log_download(self, admin: Account, subject: str) -> None:
        """The log is public, so an admin who reads code and enters later is seen to have done so."""
        league, now = self._context.league.name, self._context.timekeeper.now()
        entry = audit_entry(league, now, admin, AdminRequest(), "downloaded", subject)
        self._context.journal.batch().add_work(lambda connection: record(connection, entry))
        await self._context.journal.flushed()
