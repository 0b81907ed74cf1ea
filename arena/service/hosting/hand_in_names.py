"""Works out whose a hand-in is from its name, as Canvas, Moodle, Blackboard or a person wrote it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from arena.store.roster import Student

_CANVAS = re.compile(r"(?P<who>.+?)_(?:late_)?(?P<id>\d+)_\d+_(?P<file>.+)", re.IGNORECASE)
_MOODLE = re.compile(r"(?P<who>.+?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)")
_BLACKBOARD = re.compile(r".+?_(?P<who>.+?)_attempt_\d{4}(?:-\d\d){5}(?:_(?P<file>.+)|\.txt)")
_SITES = (_MOODLE, _BLACKBOARD, _CANVAS)
_RESUBMITTED = re.compile(r"-\d{1,2}(?=\.\w+$|$)")
_ENDING = re.compile(r"\.(py|zip)$", re.IGNORECASE)
_SHORTEST_PART = 3


class HandInName(NamedTuple):
    group: str
    """The same for all the files of one hand-in."""
    who: str
    file: str
    """The name that its author gave the file. Empty for a folder."""
    canvas_id: str = ""


def likeliest_sites(names: Collection[str]) -> list[re.Pattern[str]]:
    """Most names decide, as a student can give a file the name that another site would give a rival's."""
    return sorted(_SITES, key=lambda site: -sum(bool(site.fullmatch(name)) for name in names))


def read_name(name: str, *, is_folder: bool, sites: Sequence[re.Pattern[str]] = _SITES) -> HandInName | None:
    """None for what a course's site adds to the students' files."""
    matches = (site.fullmatch(name) for site in sites if not (is_folder and site is _CANVAS))
    found = next(filter(None, matches), None)
    if found and found.re is _MOODLE:
        group = f"{found['who']}_{found['id']}"
        return HandInName(group, found["who"], found["file"]) if found["kind"] == "file" else None
    if found and found.re is _BLACKBOARD:
        return (
            HandInName(name[: found.start("file") - 1], found["who"], found["file"])
            if found["file"]
            else None
        )
    if found:
        file = _RESUBMITTED.sub("", found["file"])
        return HandInName(f"{found['who']}_{found['id']}", found["who"], file, found["id"])
    # A file that is named after its author, such as ada.byron.py, may not be one that Python can import.
    file = "bot.py" if name.lower().endswith(".py") else name
    return HandInName(name, _ENDING.sub("", name), "" if is_folder else file)


class NameIndex:
    """Every way of writing each candidate's name. A team is a `Student` with only an account."""

    def __init__(self, candidates: Iterable[Student]) -> None:
        self._known: defaultdict[str, set[Student]] = defaultdict(set)
        for candidate in candidates:
            for spelling in filter(None, _spellings(candidate)):
                self._known[spelling].add(candidate)

    def find(self, name: HandInName) -> set[Student]:
        """All whom the name may mean."""
        found = self._within(_words(name.who))
        if name.canvas_id:
            numbered = {
                each for each in self._known.get(name.canvas_id, ()) if each.roster_id == name.canvas_id
            }
            return (found & numbered) or (found | numbered)
        return found

    def _within(self, words: list[str]) -> set[Student]:
        """Those named by a run of the words that is not part of a longer such run."""
        runs = {
            (start, end): self._known[text]
            for start in range(len(words))
            for end in range(start + 1, len(words) + 1)
            if (text := "".join(words[start:end])) in self._known
            and (len(text) >= _SHORTEST_PART or end - start == len(words))
        }
        longest = [
            named
            for run, named in runs.items()
            if not any(other != run and other[0] <= run[0] and run[1] <= other[1] for other in runs)
        ]
        # Of two namesakes, an id beside the name picks one.
        return (set.intersection(*longest) or set.union(*longest)) if longest else set()


def _spellings(person: Student) -> set[str]:
    texts = [person.roster_id, person.email, person.email.partition("@")[0]]
    spellings = {"".join(_words(text)) for text in (*texts, person.account.name if person.account else "")}
    surname, comma, given = person.name.partition(",")
    name = f"{given} {surname}" if comma else person.name
    # Some sites leave accented letters out.
    for words in (_words(name), _words(name.encode("ascii", "ignore").decode())):
        spellings |= {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}
        if len(words) > 2:
            spellings |= {words[0] + words[-1], words[-1] + words[0]}
    return spellings


def _words(text: str) -> list[str]:
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())
