"""A class roster, as a course system, a registrar or a spreadsheet saves it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arena.accounts import fields
from arena.model import Refusal
from arena.service.roster.columns import LAYOUT, MOST_STUDENTS
from arena.spreadsheets.problems import BadFile, Problem, bad_file
from arena.spreadsheets.reader import read_sheet
from arena.spreadsheets.sheet import Sheet
from bayeselo.readers.text import quoted

MOST_MIB = 2

_KEPT_AS_TEXT = re.compile(r"""="(.*)"|['#](.*)""")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_SPOILT = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|#+)|\d{4}-\d\d-\d\d 00:00:00")
_TOTAL = re.compile(r"total\b", re.IGNORECASE)
_NUMBERED = re.compile(r"[^\s\d]*\d\S*")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_LOOKS_LIKE_A_LIST = re.compile(r",| and ")
# Taken for a team's name, one of these would give all who have no team one account.
_NOTHING = re.compile(r"[-–—?.]*|#?n/?a|none|null|tb[ad]|unassigned|no (team|group|section)s?", re.IGNORECASE)
# Canvas and Blackboard put these among the students.
_POINTS_ROW = "points possible"
_TEST_STUDENT = ("student, test", "test student")
_CANVAS_HEADINGS = {"ID", "Section"}
_CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_BLACKBOARD_TEST_LOGIN = "_previewuser"


class RosterLine(NamedTuple):
    line: int
    roster_id: str
    """The id, or else the email address, or else the login."""
    name: str
    email: str
    username: str
    section: str | None
    team: str | None
    """Each is None if the file has no such column."""
    has_id: bool
    """Whether that is an id that other systems know too."""
    login: str
    """The student's name in the course system."""
    canvas_id: str


class RosterFile(NamedTuple):
    entries: list[RosterLine]
    problems: list[Problem]
    columns: dict[str, str]
    """The heading that each field was read from."""
    notes: list[str]
    """What was assumed, for the admin to check."""


def read_roster(data: bytes, encoding: str | None = None, sheet: str | None = None) -> RosterFile:
    try:
        return _read(read_sheet(data, LAYOUT, encoding, sheet), is_guess=encoding is None)
    except BadFile as error:
        return RosterFile([], list(error.problems), {}, [])


def _read(sheet: Sheet, *, is_guess: bool) -> RosterFile:
    header = sheet.header
    entries: list[RosterLine] = []
    problems: list[Problem] = []
    is_canvas = _CANVAS_HEADINGS.issubset(header.cells) or "canvas_user_id" in header.cells
    parted = ""
    has_moodle_groups = "section" in sheet.columns and header.headings[sheet.columns["section"]] == "groups"
    for line in sheet.lines:
        cells, row = sheet.fields(line), dict(zip(header.cells, line.cells, strict=False))
        if _name(cells).casefold() == _POINTS_ROW and not cells.get("id"):
            is_canvas = True
            continue
        # A second row of headings, such as Canvas's on how each assignment is posted.
        if not (entries or problems or any(cells.values())):
            continue
        if _is_test_student(cells, row, is_canvas):
            continue
        if (is_canvas or has_moodle_groups) and (written := cells.get("section")):
            cells["section"] = _with_semicolons(written, is_canvas=is_canvas)
            if is_canvas and cells["section"] != written:
                parted = parted or written
        try:
            if sheet.overflows(line):
                advice = f"put quotes round text with {sheet.separator!r}"
                raise Refusal("invalid", f"more cells than the header has: {advice}")
            canvas_id = row.get("ID" if "SIS Login ID" in row else "canvas_user_id", "")
            entries.append(_entry(line.number, cells, canvas_id))
        except Refusal as refusal:
            problems.append(Problem(str(refusal), line.number))
        if len(entries) + len(problems) > MOST_STUDENTS:
            raise bad_file(LAYOUT.too_many)
    if not (entries or problems):
        problems.append(Problem("there are no students under the header"))
    entries = _one_for_all_sections(entries)
    problems += _in_several_teams(entries)
    return RosterFile(entries, problems, sheet.fields(header), list(_notes(sheet, entries, parted, is_guess)))


def _with_semicolons(sections: str, *, is_canvas: bool) -> str:
    """A course system's list. Moodle writes "A, B", and Canvas writes "A and B" or "A, B, and C"."""
    if ";" in sections:
        return sections
    between = ", " if not is_canvas else ",? and |, " if ", and " in sections else " and "
    return re.sub(between, "; ", sections)


def _is_test_student(cells: dict[str, str], row: dict[str, str], is_canvas: bool) -> bool:
    """Whether the row is the one as whom a teacher tries the course. Its name may be translated."""
    if _name(cells).casefold() in _TEST_STUDENT:
        return is_canvas or not (cells.get("id") or cells.get("email"))
    login = cells.get("login", "")
    is_canvas_login = not row.get("SIS User ID") and _CANVAS_TEST_LOGIN.fullmatch(login)
    return bool(is_canvas_login) or login.endswith(_BLACKBOARD_TEST_LOGIN)


def _name(cells: dict[str, str]) -> str:
    return cells.get("name") or f"{cells.get('first name', '')} {cells.get('last name', '')}".strip()


def _entry(line: int, cells: dict[str, str], canvas_id: str) -> RosterLine:
    given_id, username, login = (_as_text(cells.get(field, "")) for field in ("id", "username", "login"))
    name = _name(cells)
    email = cells.get("email") or (login if _EMAIL.fullmatch(login) else "")
    section, team = _grouping(cells.get("section")), _grouping(cells.get("team"))
    if _SPOILT.fullmatch(cells.get("id", "")):
        cause = f"a spreadsheet has put {quoted(cells['id'])} in place of the id"
        raise Refusal("invalid", f"{cause}: type it again, in a column formatted as text")
    if _NOTHING.fullmatch(given_id):
        given_id = ""
    roster_id = given_id or email.lower() or login
    texts = {"email address": email, "id": roster_id, "name": name, "section": section, "team": team}
    texts |= {"login": login, "Canvas id": canvas_id}
    for field, text in texts.items():
        if text and min(text) < " ":
            raise Refusal("invalid", f"the {field} holds the control character {min(text)!r}: type it again")
        fields.check_text(field, text or "")
    if not roster_id:
        raise Refusal("invalid", "there is no id or email address")
    if _TOTAL.match(given_id) or not (name or email or username or login or _NUMBERED.fullmatch(given_id)):
        raise Refusal("invalid", f"{quoted(roster_id)} looks like a footer, not a student: delete that line")
    if _ROUNDED.fullmatch(roster_id):
        raise Refusal(
            "invalid", f"a spreadsheet has rounded the id to {roster_id}: format its column as text"
        )
    if email and not _EMAIL.fullmatch(email):
        raise Refusal("invalid", f"{quoted(email)} is not an email address")
    if username:
        if "@" in username or username == roster_id:
            advice = "usernames are public, so rename that column and let students choose their own"
            raise Refusal("invalid", f"the username is an email address or the id: {advice}")
        fields.check_name(username)
    has_id = given_id not in ("", canvas_id)
    return RosterLine(line, roster_id, name, email, username, section, team, has_id, login, canvas_id)


def _as_text(cell: str) -> str:
    """The cell without the marks by which systems stop a spreadsheet from dropping leading zeros."""
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return (found[1] or found[2] or "").strip() if found else cell


def _grouping(cell: str | None) -> str | None:
    """A section or a team. Its name may well start with #."""
    if cell is None:
        return None
    return "" if _NOTHING.fullmatch(cell) else _as_text(cell) if cell.startswith('="') else cell


def _one_for_all_sections(entries: list[RosterLine]) -> list[RosterLine]:
    """A registrar gives a student a row for each section. Any other repeat stays, to be refused."""
    rows: dict[RosterLine, list[RosterLine]] = {}
    for entry in entries:
        rows.setdefault(entry._replace(line=0, section=None), []).append(entry)
    merged = []
    for same in rows.values():
        sections = {entry.section for entry in same if entry.section}
        is_one = len(sections) == len(same)
        merged += [same[0]._replace(section="; ".join(sorted(sections)))] if is_one else same
    return sorted(merged)


def _in_several_teams(entries: list[RosterLine]) -> Iterator[Problem]:
    """A comma may be part of a team's name, unless what it parts is another row's team."""
    teams = {entry.team.casefold() for entry in entries if entry.team}
    for entry in entries:
        parts = re.split(r" ?[,;] ?", (entry.team or "").casefold())
        if len(parts) > 1 and teams.intersection(parts):
            advice = "leave one, or head the column Section if these are not teams"
            yield Problem(f"{quoted(entry.team or '')} names several teams: {advice}", entry.line)


def _notes(sheet: Sheet, entries: list[RosterLine], parted: str, is_guess: bool) -> Iterator[str]:
    headings = {field: sheet.header.headings[index] for field, index in sheet.columns.items()}
    if without := sum(not entry.has_id and entry.roster_id != entry.canvas_id for entry in entries):
        yield f"Rows with no id, where the email address or else the login serves: {without:,}."
    if headings.get("login") == "username" and "username" not in headings:
        yield "Logins are private, so students choose usernames. To use them, head the column Arena Username."
    if headings.get("section") == "groups" and "team" not in headings:
        yield "To make teams of the groups, head that column Team."
    if parted:
        yield f"Read {quoted(parted)} as several sections. To keep a cell whole, end it with a semicolon."
    elif sample := next(filter(_LOOKS_LIKE_A_LIST.search, (each.section or "" for each in entries)), None):
        yield f"Only a semicolon parts sections, so check {quoted(sample)}."
    # No file says which of the older encodings it is in.
    if is_guess and not sheet.encoding.startswith("utf"):
        texts = (text for entry in entries for text in (entry.name, entry.section, entry.team) if text)
        if sample := next((text for text in texts if not text.isascii()), None):
            yield (
                f"The file is not in UTF-8, and was read as {sheet.encoding.removeprefix('sloppy-')}."
                f" If {quoted(sample)} is misspelt, import it again and name its encoding."
            )
