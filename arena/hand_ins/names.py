"""Works out whose a hand-in is from its name, as Canvas, Moodle, Blackboard or a person wrote it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from arena.model import Account
from arena.store.roster import Student

_CANVAS = re.compile(r"(?P<who>.+?)_(?:late_)?(?P<id>\d+)_\d+_(?P<file>.+)", re.IGNORECASE)
_MOODLE = re.compile(r"(?P<who>.+?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_BLACKBOARD = re.compile(r".+?_(?P<who>.+?)_attempt_\d{4}(?:-\d\d){5}(?:_(?P<file>.+)|\.txt)")
_SITES = (_MOODLE, _BLACKBOARD, _CANVAS)
_ENDING = re.compile(r"\.(py|zip|tar\.gz|tgz|tar)$", re.IGNORECASE)
_ORDINARY = re.compile(
    r"(?:my|new|final|latest|submi(?:t|ssions?)|solution|assignment|homework|hw|project|lab|part|bot|agent|ai"
    r"|player|engine|main|code|src|files?|archive|upload|untitled|copy|test|version|v|[\W\d_])+"
)
"""Names that anybody might give a file, which a student could take as a username to get a classmate's."""


class Submitter(NamedTuple):
    """One of a hand-in's authors, as Gradescope lists them."""

    name: str
    student_id: str
    email: str


class HandInName(NamedTuple):
    group: str
    """The same for all the files of one hand-in."""
    who: str
    file: str
    """The file's own name, to which Canvas may have added an ending. Empty for a folder."""
    canvas_id: str = ""
    is_from_site: bool = False
    """Whether a course's site wrote it, which knows nothing of Arena's usernames."""
    submitters: tuple[Submitter, ...] = ()

    def for_each_author(self) -> list["HandInName"]:
        return [self._replace(who=each.name, submitters=(each,)) for each in self.submitters] or [self]


def likeliest_sites(names: Collection[str]) -> list[re.Pattern[str]]:
    """Most names decide, as a student can give a file the name that another site would give a rival's."""
    return sorted(_SITES, key=lambda site: -sum(bool(site.fullmatch(name)) for name in names))


def read_name(name: str, *, is_folder: bool, sites: Sequence[re.Pattern[str]] = _SITES) -> HandInName | None:
    """None for what a course's site adds to the students' files."""
    matches = (site.fullmatch(name) for site in sites if not (is_folder and site is _CANVAS))
    found = next(filter(None, matches), None)
    if found is None:
        # A file that is named after its author, such as ada.byron.py, may not be one that Python can import.
        file = "bot.py" if name.lower().endswith(".py") else name
        return HandInName(name, _ENDING.sub("", name), "" if is_folder else file)
    who, file = found["who"], found["file"]
    if found.re is _BLACKBOARD:
        return HandInName(name[: found.start("file") - 1], who, file, is_from_site=True) if file else None
    group = f"{who}_{found['id']}"
    if found.re is _MOODLE:
        return HandInName(group, who, file, is_from_site=True) if found["kind"] == "file" else None
    return HandInName(group, who, file, found["id"], is_from_site=True)


class Owners(NamedTuple):
    """The students whom a hand-in's name may mean."""

    people: set[Student]
    is_whole: bool = False
    """Whether the whole name is one of theirs. Nothing else is a match."""
    is_id: bool = False


class NameIndex:
    """Each candidate's ids and names. A team is a `Student` with only an account."""

    def __init__(self, candidates: Iterable[Student], formed_teams: Collection[Account] = ()) -> None:
        self._formed_teams = formed_teams
        """Those that students named. A spare one costs nothing."""
        self._canvas_ids = defaultdict[str, set[Student]](set)
        self._ids = defaultdict[str, set[Student]](set)
        self._listed = defaultdict[str, set[Student]](set)
        """By the names on the roster, which no student chooses."""
        self._logins = defaultdict[str, set[Student]](set)
        self._groups = defaultdict[str, set[Student]](set)
        self._usernames = defaultdict[str, set[Student]](set)
        self._parts = defaultdict[str, set[Student]](set)
        for each in candidates:
            username, login = each.account.name if each.account else "", each.email.partition("@")[0]
            ids, names = (each.roster_id, each.email, username and f"@{username}"), _spellings(each)
            parts = [
                *names,
                *_words(each.name),
                *("".join(_words(text)) for text in (*ids, login, each.login)),
            ]
            for index, keys in (
                (self._ids, ids),
                (self._listed, names),
                (self._canvas_ids, [each.canvas_id]),
                (self._logins, [login, each.login]),
                (self._groups, ["".join(_words(each.team))]),
                (self._usernames, [username]),
                (self._parts, parts),
            ):
                for key in filter(None, keys):
                    index[_folded(key)].add(each)

    def find(self, name: HandInName) -> Owners:
        text, words = _folded(name.who), _words(name.who)
        keys = (key for each in name.submitters for key in (each.student_id, each.email))
        if known := set[Student]().union(
            *(self._ids.get(_folded(key), ()) for key in keys if key[:1] != "@")
        ):
            return Owners(known, is_whole=True, is_id=True)
        if text in self._ids:
            return Owners(self._ids[text], is_whole=True, is_id=True)
        listed = self._logins.get(text, set()) | self._listed.get("".join(words), set())
        numbered = self._ids.get(name.canvas_id, set())
        chosen = self._usernames.get(text, set())
        # Canvas names a group's hand-in after the group, whose team may have that name too.
        group = self._groups.get("".join(words), set()) if name.canvas_id else set()
        if sender := self._canvas_ids.get(name.canvas_id):
            return Owners(group if sender <= group else sender, is_whole=True)
        if listed or group:
            listed |= group
            chosen = set() if name.is_from_site and not group else chosen
            return Owners((listed & numbered) or (listed | numbered | chosen), is_whole=True)
        # Anyone can take the name of another's hand-in as a username, so all who fit a part count too.
        runs = ("".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
        people = chosen.union(numbered, *(self._parts.get(run, ()) for run in runs))
        is_doubtful = name.is_from_site or any(each.account in self._formed_teams for each in chosen)
        is_match = bool(chosen) and not (is_doubtful and self._listed) and not _ORDINARY.fullmatch(text)
        return Owners(people, is_whole=is_match)


def _spellings(person: Student) -> set[str]:
    """The whole name, without spaces, as each site writes them."""
    surname, comma, given = person.name.partition(",")
    name = f"{given} {surname}" if comma else person.name
    # Some sites leave accented letters out.
    spellings = {
        "".join(words[cut:] + words[:cut])
        for words in (_words(name), _words(name.encode("ascii", "ignore").decode()))
        for cut in range(len(words))
    }
    # Moodle may put a group before the student's name.
    groups = ["".join(_words(group)) for group in (person.team, *person.section.split(";"))]
    return spellings | {group + each for group in groups for each in spellings}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _words(text: str) -> list[str]:
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())
