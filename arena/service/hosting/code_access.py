"""Who may read a hosted bot's code and output: its owners, and the league's admins with no stake."""

from sqlalchemy import Connection

from arena.model import Account, Refusal
from arena.service.audit_log import AdminRequest, audit_entry
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.members.authority import is_server_admin
from arena.service.stake import stakes_of
from arena.store.accounts import find_login
from arena.store.audit_log import DOWNLOADED, record
from arena.store.members import read_admins
from arena.store.teams import read_memberships
from arena.store.transactions import transact


class CodeAccess:
    def __init__(self, context: LeagueContext, submissions: Submissions) -> None:
        self._context = context
        self._submissions = submissions

    async def may_read(self, viewer: Account, owner: Account) -> bool:
        league = self._context.league.name

        def may_read(connection: Connection) -> bool:
            if read_memberships(connection, team_id=owner.id, account_id=viewer.id, left_at=None):
                return True
            is_admin = is_server_admin(connection, viewer) or viewer in read_admins(connection)[league]
            return is_admin and league not in stakes_of(connection, viewer)

        return viewer == owner or await transact(self._context.engine, may_read)

    async def owner_named(self, username: str) -> Account:
        """The account whose submissions an admin asks to read."""
        login = await transact(self._context.engine, find_login, username)
        if login is None or not self._submissions.history(login.account):
            raise Refusal("not_found", f"Nobody called {username[:40]!r} has submitted a bot to this league.")
        return login.account

    async def log_download(self, admin: Account, subject: str) -> None:
        """The log is public, so an admin who reads code and enters later is seen to have done so."""
        league, now = self._context.league.name, self._context.timekeeper.now()
        entry = audit_entry(league, now, admin, AdminRequest(), DOWNLOADED, subject)
        self._context.journal.batch().add_work(lambda connection: record(connection, entry))
        await self._context.journal.flushed()
