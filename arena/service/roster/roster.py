"""The stored roster, which is brought up to a file as a whole."""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256

import trio
from msgspec import Struct
from sqlalchemy import Connection

from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.results_file import Problem
from arena.service.audit_log import AdminRequest
from arena.service.members.directory import MemberDirectory, read_directory
from arena.service.roster.file import RosterFile, RosterLine, read_roster
from arena.service.roster.matching import RosterMatching, loosely
from arena.service.roster.stakes import changing_roster
from arena.service.roster.teams import follow_roster, name_in_several_teams
from arena.service.server_part import ServerPart, change, transaction
from arena.store.accounts import Login, add_account, read_logins
from arena.store.roster import Student, change_roster_id, drop_student, read_students, save_student
from arena.store.teams import forget_membership, read_memberships
from bayeselo.readers.text import quoted

_MOST_NAMED = 20


class AboutStudent(AdminRequest, frozen=True):
    roster_id: str


class RosterOptions(AdminRequest, frozen=True):
    dry_run: bool = False
    link_existing: bool = False
    """The admin's word that an account with a student's username is that student's."""
    encoding: str = ""
    """Needed only for one other than UTF-8, UTF-16 and Windows-1252."""
    sheet: str = ""
    confirm: str = ""
    """A summary's `confirmation`, to put its players out of their leagues, or `yes` for anyone."""


class RosterSummary(Struct):
    """What a roster's import did. With any problem, nothing was changed."""

    problems: list[str]
    columns: dict[str, str]
    dry_run: bool = False
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    absent: list[str] = []
    """The ids of students who stay on the roster, though the file lacks them."""
    notes: list[str] = []
    """What was assumed about the file, and each team with games that it leaves empty."""
    put_out: dict[str, list[str]] = {}
    """By league, the students and teams who are members before the import and not after it."""
    confirmation: str = ""
    """Given if the import waits for a yes."""

    def departures(self, verb: str) -> list[str]:
        return [f"This {verb} out of {league}: {'; '.join(names)}." for league, names in self.put_out.items()]

    def sentences(self) -> Iterator[str]:
        counts = f"{self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged."
        yield f"A dry run, which would leave: {counts}" if self.dry_run else f"Students: {counts}"
        yield f"Read {', '.join(f'{heading!r} as the {field}' for field, heading in self.columns.items())}."
        yield from self.notes
        yield from self.departures("would put" if self.dry_run else "put")
        if self.absent:
            more = ", …" * (len(self.absent) > _MOST_NAMED)
            yield f"Not in the file, and still on the roster: {', '.join(self.absent[:_MOST_NAMED])}{more}."


class Roster(ServerPart):
    """Imports the roster, and takes students and their claims off it."""

    @transaction
    def students(self, connection: Connection) -> list[Student]:
        return read_students(connection)

    async def load(self, admin: Account, data: bytes, terms: RosterOptions) -> RosterSummary:
        file = await trio.to_thread.run_sync(read_roster, data, terms.encoding or None, terms.sheet or None)
        return await self._try_loading(admin, file, terms)

    @change
    def remove(self, connection: Connection, admin: Account, request: AboutStudent) -> None:
        """Take a student off the roster. Any account stays, with its games."""
        with changing_roster(connection, self._audit, admin, self._leagues()):
            drop_student(connection, student_with(read_students(connection), request.roster_id))
            self._audit.note(connection, admin, request, "removed a student", request.roster_id)
            follow_roster(connection, self._audit.now())

    @change
    def unclaim(self, connection: Connection, admin: Account, request: AboutStudent) -> Account | None:
        """Take a student's place back from the account that has it, if any does. Returns that account."""
        student = student_with(read_students(connection), request.roster_id)
        if not (student.account and student.has_joined):
            return None
        with changing_roster(connection, self._audit, admin, self._leagues()):
            stays = read_memberships(connection, account_id=student.account.id, left_at=None)
            save_student(connection, student._replace(account=None))
            follow_roster(connection, self._audit.now())
            # Or the account would stay tied to the student's team, and only one of them could win a prize.
            for stay in stays:
                if stay.is_from_roster:
                    forget_membership(connection, stay)
        subject = f"{student.roster_id}, by {student.account.name}"
        self._audit.note(connection, admin, request, "undid a claim", subject)
        return student.account

    @change
    def _try_loading(
        self, connection: Connection, admin: Account, file: RosterFile, terms: RosterOptions
    ) -> RosterSummary:
        with changing_roster(connection, self._audit, admin, self._leagues()):
            summary = self._load(connection, admin, file, terms)
        if summary.dry_run or summary.problems:
            connection.rollback()
        return summary

    def _load(
        self, connection: Connection, admin: Account, file: RosterFile, terms: RosterOptions
    ) -> RosterSummary:
        students = read_students(connection)
        logins = {login.account.name.casefold(): login for login in read_logins(connection)}
        matching = RosterMatching(file.entries, students)
        found, entries = matching.found, file.entries
        if terms.link_existing:
            entries = [_linked_by_login(entry, found.get(entry.line), logins) for entry in entries]
        problems = [*file.problems, *_repeats(entries), *matching.problems()]
        problems += _clashes(entries, students, found, logins, terms)
        if problems:
            problems.sort(key=lambda each: each.line or 0)
            return RosterSummary(list(map(str, problems)), file.columns)
        absent = [student.roster_id for student in matching.absent]
        summary = RosterSummary([], file.columns, terms.dry_run, absent=absent, notes=[*file.notes])
        before, new_ids = read_directory(connection), {}
        for entry in entries:
            old = found.get(entry.line) or Student(entry.roster_id, "", "")
            new = old._replace(
                roster_id=entry.roster_id if entry.has_id else old.roster_id,
                name=entry.name or old.name,
                email=entry.email or old.email,
                section=old.section if entry.section is None else entry.section,
                team=old.team if entry.team is None else entry.team,
            )
            gains_account = bool(entry.username) and old.account is None
            if entry.line not in found:
                summary.added += 1
            elif new != old or gains_account:
                summary.updated += 1
            else:
                summary.unchanged += 1
                continue
            if new.roster_id != old.roster_id:
                change_roster_id(connection, old, new.roster_id)
                new_ids[old.roster_id] = new.roster_id
            if gains_account:
                login = logins.get(entry.username.casefold())
                new = new._replace(
                    account=login.account if login else add_account(connection, entry.username, None)
                )
            save_student(connection, new)
        if summary.added or summary.updated:
            subject = f"{summary.added:,} added, {summary.updated:,} updated"
            self._audit.note(connection, admin, terms, "imported a roster", subject)
        for team in follow_roster(connection, self._audit.now()):
            summary.notes.append(
                f"This leaves nobody in the team {team.name}, which has games. If that is a mistake,"
                " import its students with their old group and section."
            )
        if name := name_in_several_teams(connection):
            summary.notes.append(f"{quoted(name)} is in several sections, and is a separate team in each.")
        after = read_directory(connection)
        for name, league in sorted(self._leagues().items()):
            if names := _put_out(league, before, after, new_ids):
                summary.put_out[name] = names
        confirmation = sha256(repr(summary.put_out).encode()).hexdigest()[:16]
        if summary.put_out and not terms.dry_run and terms.confirm not in ("yes", confirmation):
            asked = summary.departures("would put")
            return RosterSummary(asked, file.columns, put_out=summary.put_out, confirmation=confirmation)
        return summary


def _put_out(
    league: League, before: MemberDirectory, after: MemberDirectory, new_ids: Mapping[str, str]
) -> list[str]:
    """The students and teams that a league has in one directory and not in the next."""
    staying = {each.roster_id for each in after.students_of(league)}
    students = [
        f"{each.name} ({each.roster_id})" if each.name else each.roster_id
        for each in before.students_of(league)
        if league.membership.sections and new_ids.get(each.roster_id, each.roster_id) not in staying
    ]
    teams = (team for team in before.teams if before.is_member(league, team) > after.is_member(league, team))
    return students + sorted(f"the team {team.name}" for team in teams)


def student_with(students: Iterable[Student], roster_id: str) -> Student:
    for student in students:
        if student.roster_id == roster_id:
            return student
    raise Refusal("not_found", f"No student has the id {roster_id[:80]!r}.")


def _linked_by_login(entry: RosterLine, old: Student | None, logins: dict[str, Login]) -> RosterLine:
    """A course system's login never makes an account, but it can name one that the student has made."""
    if entry.username or (old and old.account) or entry.login.casefold() not in logins:
        return entry
    return entry._replace(username=entry.login)


def _repeats(entries: list[RosterLine]) -> Iterator[Problem]:
    first_lines: dict[tuple[str, str], int] = {}
    for entry in entries:
        keys = {"id": entry.roster_id, "email address": entry.email, "username": entry.username}
        for field, text in keys.items():
            if text and (first := first_lines.setdefault((field, text.casefold()), entry.line)) != entry.line:
                yield Problem(f"the {field} {text!r} is on line {first} too", entry.line)
                break


def _clashes(
    entries: list[RosterLine],
    students: list[Student],
    found: dict[int, Student],
    logins: dict[str, Login],
    terms: RosterOptions,
) -> Iterator[Problem]:
    ids = {loosely(each.roster_id) for each in entries} | {loosely(each.roster_id) for each in students}
    owners = {student.account: student for student in students}
    for entry in entries:
        line, username = entry.line, entry.username
        old, login = found.get(line), logins.get(username.casefold())
        if old and old.account:
            if username and username.casefold() != old.account.name.casefold():
                advice = "put that, or nothing, as the username"
                yield Problem(f"this student already has the account {old.account.name!r}: {advice}", line)
        elif username and loosely(username) in ids:
            yield Problem(f"the username {username!r} is a student's id, and usernames are public", line)
        elif login and login.account in owners:
            yield Problem(f"{username!r} is the account of student {owners[login.account].roster_id!r}", line)
        elif login and not terms.link_existing:
            advice = (
                "if it is this student's, link existing accounts (--link-existing); if not, clear that cell"
            )
            yield Problem(f"an account called {username!r} exists: {advice}", line)
