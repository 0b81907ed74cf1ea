"""One-time links, by which someone comes by an account without an admin knowing its password."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection

from arena.accounts import Accounts, fields
from arena.accounts.tokens import digest
from arena.leagues.league import League
from arena.model import Account, Refusal, Suspended
from arena.model.times import Time, as_datetime, as_iso
from arena.ratings.export import write_csv
from arena.service.accounts.account_admin import within_reach
from arena.service.audit_log import AdminRequest, AuditLog
from arena.service.members.authority import AboutAccount, leagues_of, login_named
from arena.service.roster.export_cells import STUDENT_COLUMNS
from arena.service.roster.roster import check_not_a_roster_id, check_student_username
from arena.service.roster.stakes import Enrolment, classes_of, read_enrolments, stakes_of_students
from arena.service.roster.teams import follow_roster
from arena.service.stake import check_no_stake, stakes_of
from arena.store.accounts import (
    add_account,
    find_login,
    read_logins,
    refuse_team,
    revoke_tokens,
    set_password_hash,
)
from arena.store.password_links import Target, add_link, live_links, spend_link
from arena.store.roster import Student, read_students, save_student
from arena.store.stakes import read_stakes

PATH = "/welcome/"
RESET_SECONDS = 48 * 3600
STUDENT_SECONDS = 14 * 24 * 3600

_RANDOM_DIGITS = 40
_DEAD = "This link has been used, replaced or left too long. Ask an admin for a new one."
_MAKER_PLAYS = "The admin who made this link now has a stake in your league. Ask another admin for a new one."


class StudentLinks(AdminRequest, frozen=True):
    roster_ids: tuple[str, ...] = ()
    renew: bool = False


class Link(Struct):
    path: str
    expires_at: Time
    username: str | None
    roster_id: str | None = None
    name: str = ""
    email: str = ""


class PasswordLinks:
    def __init__(
        self,
        audit: AuditLog,
        accounts: Accounts,
        leagues: Callable[[], Mapping[str, League]],
        recheck: Callable[[], Awaitable[None]],
    ) -> None:
        self._leagues = leagues
        self._audit = audit
        self._accounts = accounts
        self._recheck = recheck

    async def add_account(self, admin: Account, request: AboutAccount) -> Link:
        """Make an account, whether or not registration is open."""
        fields.check_name(name := request.username)

        def work(connection: Connection) -> Link:
            check_not_a_roster_id(connection, name)
            account = _add_account(connection, name, None)
            self._audit.note(connection, admin, request, "added an account", name)
            return self._issue(connection, admin, Target(account), RESET_SECONDS)

        return await self._audit.transact(work)

    async def reset_password(self, admin: Account, request: AboutAccount) -> Link:
        """Make a link that sets a password. Nothing changes until it is used."""

        def work(connection: Connection) -> Link:
            account = within_reach(connection, admin, request.username).account
            refuse_team(connection, account, "have a password")
            check_no_stake(connection, admin, self._touched(connection, {Target(account)}))
            self._audit.note(connection, admin, request, "made a password link", account.name)
            played = read_stakes(connection, [account])
            self._audit.note_in(connection, played, admin, "made a password link for", account.name)
            return self._issue(connection, admin, Target(account), RESET_SECONDS)

        return await self._audit.transact(work)

    async def student_links(self, admin: Account, request: StudentLinks) -> list[Link]:
        """Make links for those named, or else for all who have not joined and (unless `renew`) have none."""

        def work(connection: Connection) -> list[Link]:
            students = {each.roster_id: each for each in read_students(connection)}
            if roster_ids := request.roster_ids:
                chosen = [_yet_to_join(students, roster_id) for roster_id in dict.fromkeys(roster_ids)]
            else:
                served = set() if request.renew else set(live_links(connection, self._audit.now()))
                chosen = [
                    each for each in students.values() if not (each.has_joined or each.target in served)
                ]
            targets = {student.target for student in chosen}
            check_no_stake(connection, admin, self._touched(connection, targets))
            links = []
            for student in chosen:
                if student.account:
                    within_reach(connection, admin, student.account.name)
                link = self._issue(connection, admin, student.target, STUDENT_SECONDS)
                link.roster_id, link.name, link.email = student[:3]
                links.append(link)
            if links:
                subject = chosen[0].roster_id if len(chosen) == 1 else f"{len(chosen):,} students"
                self._audit.note(connection, admin, request, "made student links", subject)
                played = stakes_of_students(connection, _enrolments(connection, targets))
                self._audit.note_in(
                    connection, played, admin, "made student links for", "some of the league's players"
                )
            return links

        return await self._audit.transact(work)

    async def look(self, secret: str) -> Target:
        """What a link is for. Looking spends nothing, since mail scanners open every link."""
        return await self._audit.transact(lambda connection: self._target(connection, secret))

    async def set_password(self, secret: str, password: str, name: str) -> Account:
        """Spend a link on a new password. `name` is for a student who has no account yet."""
        await self.look(secret)
        password_hash = await self._accounts.hash_password(password)

        def work(connection: Connection) -> Account:
            account, roster_id = self._spend(connection, secret)
            if account:
                set_password_hash(connection, account, password_hash)
                revoke_tokens(connection, account)
            else:
                fields.check_name(name)
                check_student_username(connection, name)
                [student] = read_students(connection, roster_id=roster_id)
                account = _add_account(connection, name, password_hash)
                save_student(connection, student._replace(account=account))
            follow_roster(connection, self._audit.now(), check_student_username)
            return account

        account = await self._audit.transact(work)
        await self._recheck()
        return account

    async def attach(self, secret: str, account: Account) -> None:
        """Give a student's place on the roster to the account that they already have."""

        def work(connection: Connection) -> None:
            if (roster_id := self._spend(connection, secret).roster_id) is None:
                raise Refusal("invalid", "This link is for another account. Set its password instead.")
            if read_students(connection, account_id=account.id):
                raise Refusal("conflict", f"{account.name} is already another student's account.")
            check_student_username(connection, account.name)
            [student] = read_students(connection, roster_id=roster_id)
            save_student(connection, student._replace(account=account))
            follow_roster(connection, self._audit.now(), check_student_username)
            # Its maker may just have put themselves in a team that has played.
            self._check_maker(connection, secret, Target(account))

        await self._audit.transact(work)
        await self._recheck()

    def _issue(self, connection: Connection, admin: Account, target: Target, seconds: float) -> Link:
        # Letters and digits only, so that no mail program takes its end for punctuation. It ends in its
        # maker's id, which the stored digest keeps anyone from changing.
        secret = f"{secrets.token_hex(_RANDOM_DIGITS // 2)}{admin.id}"
        expires_at = round(self._audit.now() + seconds)
        add_link(connection, target, digest(secret), expires_at)
        username = target.account.name if target.account else None
        return Link(PATH + secret, as_datetime(expires_at), username)

    def _target(self, connection: Connection, secret: str) -> Target:
        for target in live_links(connection, self._audit.now(), digest=digest(secret)):
            if target.account and login_named(connection, target.account.name).is_suspended:
                raise Suspended
            self._check_maker(connection, secret, target)
            return target
        raise Refusal("not_found", _DEAD)

    def _check_maker(self, connection: Connection, secret: str, target: Target) -> None:
        """Refuse a link whose maker has come to have a stake in a league that it touches."""
        for maker in read_logins(connection, id=int(secret[_RANDOM_DIGITS:] or 0)):
            if stakes_of(connection, maker.account).keys() & self._touched(connection, {target}):
                raise Refusal("forbidden", _MAKER_PLAYS)

    def _touched(self, connection: Connection, targets: Collection[Target]) -> set[str]:
        """The leagues in which whoever held these links could act for a player."""
        leagues, enrolments = self._leagues().values(), _enrolments(connection, targets)
        touched = leagues_of(connection, leagues, [target.account for target in targets if target.account])
        for name, students in classes_of(connection, leagues).items():
            if any(student in students for student, _ in enrolments):
                touched.add(name)
        return touched | stakes_of_students(connection, enrolments)

    def _spend(self, connection: Connection, secret: str) -> Target:
        target = self._target(connection, secret)
        if not spend_link(connection, digest(secret)):
            raise Refusal("not_found", _DEAD)
        return target


def _enrolments(connection: Connection, targets: Collection[Target]) -> list[Enrolment]:
    return [(student, team) for student, team in read_enrolments(connection) if student.target in targets]


def _add_account(connection: Connection, name: str, password_hash: str | None) -> Account:
    if find_login(connection, name):
        raise fields.name_taken(name)
    return add_account(connection, name, password_hash)


def _yet_to_join(students: dict[str, Student], roster_id: str) -> Student:
    if (student := students.get(roster_id)) is None:
        raise Refusal("not_found", f"No student has the id {roster_id[:80]!r}.")
    if student.account and student.has_joined:
        raise Refusal(
            "conflict",
            f"{roster_id} has joined as {student.account.name}. Reset that password, or undo the claim.",
        )
    return student


def links_csv(links: Iterable[Link], site: str) -> str:
    """The links as a table for a mail merge."""
    rows = (
        {**asdict(link), "link": site + link.path, "expires_at": as_iso(link.expires_at.timestamp())}
        for link in links
    )
    return write_csv([*STUDENT_COLUMNS, "username", "link", "expires_at"], rows)
