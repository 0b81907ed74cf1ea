"""What admins see of everyone's submissions: who has a working one, and which code counts."""

import io
import math
import zipfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import trio
from msgspec import Struct

from arena.accounts.fields import is_the_servers
from arena.model import Account, Refusal
from arena.model.times import Time, as_datetime, as_iso, to_the_second
from arena.ratings.export import write_csv
from arena.service.admin.league_controls import LeagueControls
from arena.service.context import LeagueContext
from arena.service.hosting.code_access import CodeAccess
from arena.service.hosting.submissions import Submission, Submissions, SubmissionState
from arena.service.members.authority import RosterView
from arena.service.members.cut_off import CutOff, read_cut_off
from arena.service.members.directory import MemberDirectory
from arena.service.roster.export_cells import about_student
from arena.service.tournaments.director import TournamentDirector
from arena.store.roster import Student

_COLUMNS = (
    *("file", "username", "member", "roster_id", "name", "email", "section"),
    *("submission", "version", "code", "received_at", "note"),
)


class Submitter(Struct):
    username: str | None
    """None for a student with no account."""
    roster_id: str
    name: str
    is_working: bool
    """Whether its bot is hosted now. For a team's member, that of the team will do."""
    team: str | None
    submissions: int = 0
    last_state: SubmissionState | None = None
    last_received_at: Time | None = None
    version: int | None = None
    code: str | None = None


class Submitters(Struct):
    submitters: list[Submitter]
    """Those with no working submission come first."""


class Sink(io.RawIOBase):
    """Where a zip is written, to be sent on as it grows."""

    pending = b""

    def write(self, data: Any) -> int:
        self.pending += data
        return len(data)

    def take(self) -> bytes:
        written, self.pending = self.pending, b""
        return written


@dataclass(frozen=True)
class SubmissionOverview:
    """Lists who has submitted, and gathers the code that counts."""

    _context: LeagueContext
    _submissions: Submissions
    _access: CodeAccess
    _controls: LeagueControls
    _director: TournamentDirector

    async def list_submitters(self, roster: RosterView) -> Submitters:
        """The league's students, as of any deadline that has passed, and all others who submitted."""
        cut_off = await self._cut_off(self._controls.settings.deadline if self._controls.is_frozen else None)
        directory = cut_off.members
        students = directory.students_of(cut_off.league)
        others = set(self._submissions.accounts) - {student.account for student in students}
        working_team = {
            person: team.name
            for team, people in directory.teams.items()
            if self._submissions.current(team)
            for person in people
        }
        playing = {*self._submissions.accounts, *working_team}
        students = [each for each in students if each.account in playing or roster.shows(each)]
        students += [Student("", "", "", each) for each in others if not is_the_servers(each.name)]
        lines = [self._submitter(student, working_team) for student in students]
        lines.sort(key=lambda line: (line.is_working, (line.name or line.username or "").casefold()))
        return Submitters(lines)

    def _submitter(self, student: Student, working_team: dict[Account, str]) -> Submitter:
        if (account := student.account) is None:
            return Submitter(None, student.roster_id, student.name, is_working=False, team=None)
        team = working_team.get(account)
        line = Submitter(account.name, student.roster_id, student.name, bool(team), team)
        if history := self._submissions.history(account):
            line.submissions = len(history)
            line.last_state, line.last_received_at = history[-1].state, as_datetime(history[-1].received_at)
        if current := self._submissions.current(account):
            line.is_working, line.version, line.code = True, current.version, current.sha256
        return line

    async def final_code(self, admin: Account, tournament: str | None) -> AsyncIterator[bytes]:
        """The zip of a tournament's code, or else of each one's last accepted, by any deadline."""
        deadline = self._controls.settings.deadline
        if tournament is not None:
            record = self._director.named(tournament).record
            if record.started_at is None:
                raise Refusal("conflict", f"{record.name} has not started, so its code is not settled.")
            moment, which = record.cut_off, f"the code that plays in {record.name}"
            chosen = list(filter(None, map(self._submissions.behind, record.entrants)))
        else:
            moment, which = math.inf, "everyone's code"
            if deadline is not None and self._controls.is_frozen:
                moment, which = deadline, f"everyone's code as of {to_the_second(deadline)}"
                if self._submissions.unchecked(deadline):
                    raise Refusal(
                        "conflict", "Submissions that came before the deadline are still unchecked."
                    )
            chosen = [
                passed[-1]
                for history in map(self._submissions.history, self._submissions.accounts)
                if not is_the_servers(history[0].account.name)
                if (passed := [each for each in history if each.has_passed and each.received_at <= moment])
            ]
        cut_off = await self._cut_off(moment)
        await self._access.log_download(admin, which)
        return self._zip(sorted(chosen, key=lambda each: each.account.name.casefold()), cut_off.members)

    async def _cut_off(self, at: float | None) -> CutOff:
        engine, league = self._context.engine, self._context.league
        return await trio.to_thread.run_sync(read_cut_off, engine, league, math.inf if at is None else at)

    async def _zip(self, chosen: list[Submission], directory: MemberDirectory) -> AsyncIterator[bytes]:
        """A zip of each one's zip, and a table of whose they are."""
        sink = Sink()
        with zipfile.ZipFile(sink, "w") as archive:
            archive.writestr("submissions.csv", _table(chosen, directory).encode("utf-8-sig"))
            for submission in chosen:
                with archive.open(_file_name(submission), "w") as member:
                    async for piece in self._submissions.read_archive(submission.sha256):
                        member.write(piece)
                        yield sink.take()
        yield sink.take()


def _file_name(submission: Submission) -> str:
    return quote(submission.account.name, safe=" @") + ".zip"


def _table(chosen: list[Submission], directory: MemberDirectory) -> str:
    rows = (
        {
            "file": _file_name(each),
            "username": each.account.name,
            "member": person.name if person and person != each.account else None,
            **about_student(directory.students.get(person) if person else None),
            "submission": each.number,
            "version": each.version,
            "code": each.sha256,
            "received_at": as_iso(each.received_at),
            "note": each.note,
        }
        for each in chosen
        for person in directory.teams.get(each.account) or [each.account]
    )
    return write_csv(_COLUMNS, rows)
