"""What an admin takes away as CSV. No cell of it is a formula to a spreadsheet."""

from collections.abc import Iterable

from msgspec.structs import asdict

from arena.model import Json
from arena.ratings.export import write_csv
from arena.service.admin.password_links import Link
from arena.service.members.authority import RosterView
from arena.service.standings.frozen import NOT_A_MEMBER, SUSPENDED, FrozenStandings
from arena.store.roster import Student
from arena.times import as_iso

_STUDENT = ("roster_id", "name", "email")
# A new column goes last, since a spreadsheet refers to them by position.
_STANDINGS = (
    *("table", "rank", "prize_rank", "username", "kind", "version", "rating", "elo", "elo_low", "elo_high"),
    *("games", "group", "label", "eligible", "why_not", *_STUDENT),
    *("deadline", "versions_tried", "games_left", "section", "team", "member"),
)


def standings_csv(frozen: FrozenStandings, roster: RosterView) -> str:
    rows: list[Json] = [
        {"table": table.name, **asdict(placing), **_verdict(why_not), **who}
        for table, lines in frozen.tables
        for placing, why_not, student, members in lines
        if why_not != NOT_A_MEMBER
        for who in (
            [about_student(student)]
            if members is None
            else about_team(placing.username, members, frozen.suspended)
        )
    ]
    for student in filter(roster.shows, frozen.absent):
        who = {"table": frozen.tables[0][0].name, "username": student.account and student.account.name}
        why_not = "no games" if student.has_joined else "never joined"
        rows.append({**who, "games": 0, "team": student.team, **_verdict(why_not), **about_student(student)})
    common = {"deadline": as_iso(frozen.deadline), "games_left": frozen.games_left}
    if frozen.submissions:
        common["checks_left"] = frozen.checks_left
        code = {(each.account.name, each.version): each.sha256 for each in frozen.submissions if each.version}
        for row in rows:
            row["code"] = code.get((row["username"], row.get("versions_tried") or 0))
    columns = (*_STANDINGS, "code", "checks_left") if frozen.submissions else _STANDINGS
    return write_csv(columns, (row | common for row in rows))


def links_csv(links: Iterable[Link], site: str) -> str:
    """The links as a table for a mail merge."""
    rows = (
        {**asdict(link), "link": site + link.path, "expires_at": as_iso(link.expires_at.timestamp())}
        for link in links
    )
    return write_csv([*_STUDENT, "username", "link", "expires_at"], rows)


def _verdict(why_not: str) -> Json:
    return {"eligible": "no" if why_not else "yes", "why_not": why_not}


def about_team(name: str, members: list[Student], suspended: frozenset[int] = frozenset()) -> list[Json]:
    """One row's worth for each member. A team that everyone has left keeps one."""
    people = [_about_member(each, suspended) for each in members]
    return [{**person, "team": name} for person in people or [{}]]


def _about_member(member: Student, suspended: frozenset[int]) -> Json:
    about = {**about_student(member), "member": member.account and member.account.name}
    if member.account and member.account.id in suspended:
        return {**about, **_verdict(SUSPENDED), "prize_rank": None}
    return about


def about_student(student: Student | None) -> Json:
    return {column: getattr(student, column, None) for column in (*_STUDENT, "section")}
