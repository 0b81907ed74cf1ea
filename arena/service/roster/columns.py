"""Which column of a roster holds what, in the exports of each course system and in a sheet made by hand."""

from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import Layout, Line, Sheet
from bayeselo.readers.text import quoted

MOST_STUDENTS = 5000

# The best first: Canvas, for one, has an ID of its own beside the registrar's SIS User ID.
_HEADINGS = {
    "id": "rosterid studentid studentidnumber studentnumber studentno sisuserid idnumber orgdefinedid"
    " matriculationnumber sid id userid canvasuserid",
    "name": "fullname studentname name student",
    "first name": "firstname givenname givennames forename first",
    "last name": "lastname familyname surname last",
    "email": "email emailaddress studentemail mail",
    "username": "arenausername username account",
    # Moodle's Groups are as often whole classes as teams, and a student may be in several.
    "section": "section sections sectionname childcourseid groups",
    "team": "team teamname group groupname groupcode",
    "login": "sisloginid loginid",
}
_SYSTEMS_HEADINGS = (
    *({"lastaccess"}, {"availability"}, {"childcourseid"}, {"groupcode"}),  # Blackboard
    *({"orgdefinedid"}, {"endoflineindicator"}),  # Brightspace
    *({"firstname", "idnumber"}, {"firstname", "groups"}, {"lastdownloadedfromthiscourse"}),  # Moodle
)
_BLACKBOARD_START = ["lastname", "firstname", "username"]


def _sheet_under(line: Line) -> Sheet | None:
    headings = line.headings
    chosen = _choose(headings)
    is_header = chosen.keys() & {"id", "email", "login"} and chosen.keys() - {"id", "section", "team"}
    # A title may give the teacher's address after the word Email.
    if not is_header or (chosen.keys() == {"email"} and any("@" in cell for cell in line.cells)):
        return None
    for heading in chosen.values():
        if headings.count(heading) > 1:
            raise bad_file(f"two columns are headed {quoted(line.cells[headings.index(heading)])}")
    return Sheet(line, {field: headings.index(heading) for field, heading in chosen.items()})


def _choose(headings: list[str]) -> dict[str, str]:
    choices = {field: spellings.split() for field, spellings in _HEADINGS.items()}
    if _is_a_systems(headings, has_ids=not set(headings).isdisjoint(choices["id"])):
        choices["username"].remove("username")
        choices["login"].append("username")
    # Beside a first name, a plain Name is the surname unless there is another.
    if "firstname" in headings and set(headings).isdisjoint(choices["last name"]):
        choices["name"].remove("name")
        choices["last name"].append("name")
    best = {field: next(filter(headings.__contains__, each), "") for field, each in choices.items()}
    return {field: heading for field, heading in best.items() if heading}


def _is_a_systems(headings: list[str], *, has_ids: bool) -> bool:
    """Whether a course system wrote the file. Its Username is then a campus login, which is private."""
    return (
        any(marks.issubset(headings) for marks in _SYSTEMS_HEADINGS)
        or headings[:3] == _BLACKBOARD_START
        or (not has_ids and {"firstname", "emailaddress"}.issubset(headings))
    )


LAYOUT = Layout(
    _sheet_under,
    holds="students",
    needs="a column headed email, or one of ids, headed id, student id, student number or the like,"
    " with one of name or username",
    other_encodings="cp1250 or shift-jis",
    has_ids=True,
    # A registrar may give a student a row for each section, and a gradebook has a column for each mark.
    most_rows=4 * MOST_STUDENTS,
    too_many=f"a roster may have at most {MOST_STUDENTS:,} students",
    most_bytes=32 << 20,
)
