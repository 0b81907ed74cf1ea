"""Rosters as course systems and spreadsheets export them, and one system's file after another's."""

import io

import openpyxl
import pytest

from arena.service.roster.file import read_roster
from arena.store.roster import Student
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Browser

ZOE = "zoe@example.org"
CANVAS = (
    "\ufeffLastName,FirstName,ID,SIS User ID,SIS Login ID,Section,HW1 (12)\n,,,,,,Manual Posting\n"
    "    Points Possible,,,,,,10.00\nExample,Zoë,101,007,ze1,S1 and S2,9\nStudent,Test,999,,8f3a9c,S1,\n"
)
CANVAS_WITHOUT_IDS = 'Student,ID,SIS Login ID,Section\n    Points Possible,,,\n"Example, Zoë",101,ze1,S1\n'
CANVAS_GROUPS = (
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    f"Zoë Example,101,007,{ZOE},S1,Rooks,55,\n"
)
MOODLE_PARTICIPANTS = f'\ufeff"First name","Last name","Email address",Groups\nZoë,Example,{ZOE},"A, G1"\n'
MOODLE_GRADES = (
    '"First name",Surname,Username,"ID number",Institution,Department,"Email address","Course total (Real)"\n'
    f"Zoë,Example,ze1,,,,{ZOE},-\n"
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\r\n'
    '"Example"\t"Zoë"\t"ze1"\t"007"\t"2025-01-02 10:00:00"\t"Yes"\r\n'
    '"Sample_PreviewUser"\t"Tutor"\t"ts_previewuser"\t""\t""\t"Yes"\r\n'
)
BLACKBOARD_GROUPS = "Group Code,User Name,Student Id,First Name,Last Name\nRooks,ze1,007,Zoë,Example\n"
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,Email,End-of-Line Indicator\r\n"
    f"#007,#ze1,Example,Zoë,{ZOE},#\r\n"
)
EXCEL = "Student ID;Name;First name;Team\r\n007;Example;Zoë;#1\r\n"


def workbook(roster_id, number_format="General", sheets=("Class",)):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for title in sheets:
        sheet = book.create_sheet(title)
        for row in (
            ["Course 101"],
            [],
            ["ID", "Name", "Email", "Section"],
            [roster_id, "Zoë Example", None, 1],
        ):
            sheet.append(row)
        sheet["A4"].number_format = number_format
    book.save(saved)
    return saved.getvalue()


EXPORTS = {
    "canvas": (CANVAS.encode(), "007", "", "S1; S2", None),
    "canvas groups": (CANVAS_GROUPS.encode(), "007", ZOE, "S1", "Rooks"),
    "moodle participants": (MOODLE_PARTICIPANTS.encode(), ZOE, ZOE, "A; G1", None),
    "moodle grades": (MOODLE_GRADES.encode(), ZOE, ZOE, None, None),
    "blackboard": (BLACKBOARD.encode("utf-16"), "007", "", None, None),
    "blackboard without ids": (BLACKBOARD.replace("007", "").encode(), "ze1", "", None, None),
    "blackboard groups": (BLACKBOARD_GROUPS.encode(), "007", "", None, "Rooks"),
    "brightspace": (BRIGHTSPACE.encode(), "007", ZOE, None, None),
    "brightspace without ids": (BRIGHTSPACE.replace("007", "").encode(), ZOE, ZOE, None, None),
    "excel": (EXCEL.encode("cp1252"), "007", "", None, "#1"),
    "excel for mac": (EXCEL.replace("\n", "").encode("macroman"), "007", "", None, "#1"),
    "xlsx": (workbook(20250007), "20250007", "", "1", None),
    "xlsx with zeros": (workbook(7, "000"), "007", "", "1", None),
    "xlsx with a pattern": (workbook(12345, '"S"00\\-00'), "S123-45", "", "1", None),
    "a row to a section": (
        "id,name,section\n7,Zoë Example,B\n7,Zoë Example,A".encode(),
        "7",
        "",
        "A; B",
        None,
    ),
    "no team yet": ("id,name,group\n7,Zoë Example,TBD".encode(), "7", "", None, ""),
}
REFUSED = {
    "line 4: a spreadsheet has rounded": workbook(1234567890123456789),
    "line 4: a spreadsheet has put '#N/A'": workbook("#N/A"),
    "several sheets": workbook(7, sheets=("Spring", "Autumn")),
    "line 3: 'A, B' names several teams": b'id,name,group\n1,One,A\n2,Two,"A, B"\n',
    "line 2: there is no id or email": b"id,name,email\n,One,\n",
    "line 2: the name holds the control character": b"id,name\n1,\x1b[1mOne\n",
    "not readable text": BLACKBOARD.encode("utf-16")[:-1],
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_is_read_as_it_is_and_gives_no_public_username(export):
    data, roster_id, email, section, team = EXPORTS[export]
    file = read_roster(data)
    assert file.problems == []
    assert [entry[1:7] for entry in file.entries] == [(roster_id, "Zoë Example", email, "", section, team)]


@pytest.mark.parametrize("cause", REFUSED)
def test_an_ambiguous_file_names_its_cause(cause):
    [problem] = read_roster(REFUSED[cause]).problems
    assert cause in str(problem)


def test_a_username_is_kept_where_it_was_meant_for_arena():
    for text in (BLACKBOARD.replace("Username", "Arena Username"), "email,username\nz@example.org,ze1"):
        assert read_roster(text.encode()).entries[0].username == "ze1"


@pytest.mark.parametrize("written", ["S1 and Law and Art", "Law and Art, S1, and S20", "s1; Law and Art"])
def test_a_student_is_in_each_of_their_sections(written):
    [entry] = read_roster(f'ID,Student,Section\n7,Ada,"{written}"'.encode()).entries
    student = Student("7", "", "", section=entry.section)
    assert [student.is_in(name) for name in ("S1", "Law and Art", "S2", "")] == [True, True, False, False]


async def load(boss, text, query=""):
    return await boss.post(ADMIN + "roster" + query, text.encode())


async def listed(boss, *keys):
    return [tuple(each[key] for key in keys) for each in (await boss.get(ADMIN + "roster"))["students"]]


@pytest.mark.both_databases
async def test_students_known_by_email_take_their_ids_and_keep_their_accounts_and_links(arena):
    boss = await make_admin(arena)
    moodle = MOODLE_PARTICIPANTS + "Bo,Sample,Bo@example.org,B\n"
    await load(boss, moodle)
    bo, zoe = (link["path"] for link in (await boss.post(ADMIN + "roster/links"))["links"])
    await Browser(arena).submit(bo, {"username": "bo", "password": "password"})
    with_ids = BRIGHTSPACE + "#008,#bs2,Sample,Bo,bo@example.org,#\r\n"
    summary = await load(boss, with_ids)
    assert (summary["added"], summary["updated"], summary["absent"]) == (0, 2, [])
    await Browser(arena).submit(zoe, {"username": "zoe", "password": "password"})
    assert (await load(boss, moodle))["added"] == 0
    assert await listed(boss, "roster_id", "username", "section") == [
        ("007", "zoe", "A; G1"),
        ("008", "bo", "B"),
    ]


@pytest.mark.parametrize("first", [CANVAS_WITHOUT_IDS, BLACKBOARD.replace("007", "")], ids=["id", "login"])
async def test_a_systems_own_id_or_login_gives_way_to_the_registrars(arena, first):
    boss = await make_admin(arena)
    assert (await load(boss, first))["added"] == 1
    await load(boss, CANVAS)
    await load(boss, first)
    assert await listed(boss, "roster_id") == [("007",)]


async def test_nobody_is_listed_twice_and_no_two_are_made_one(arena):
    boss = await make_admin(arena)
    await load(boss, "id,name,email\n007,Zoë Example,\n8,Bo,bo@example.org\n,Cy,cy@example.org\n")
    for text, cause in [
        (MOODLE_PARTICIPANTS, "already here as '007': give this row both"),
        ("id,name\n9,Cy\n", "already here as 'cy@example.org'"),
        ("id,email\n9,bo@example.org\n", "already here as '8'"),
        ("id,email\n007,cy@example.org\n", "is that of student 'cy@example.org'"),
        ("id,name,email\n8,Bo,\n,Bo,bo@example.org\n", "'8' is on line 2 too"),
    ]:
        [problem] = (await load(boss, text))["problems"]
        assert cause in problem
    assert (await load(boss, "id,name\n10,Zoë Example\n"))["added"] == 1


async def test_an_empty_cell_clears_a_section_or_team_and_a_missing_column_does_not(arena):
    boss = await make_admin(arena)
    await load(boss, CANVAS_GROUPS)
    await load(boss, BRIGHTSPACE)
    assert await listed(boss, "section", "team") == [("S1", "Rooks")]
    await load(boss, "id,name,section,team\n007,,,\n")
    assert await listed(boss, "name", "section", "team") == [("Zoë Example", "", "")]


async def test_the_grades_have_the_section(arena):
    boss = await make_admin(arena)
    await load(boss, CANVAS)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert [(row["roster_id"], row["section"]) for row in await exported(boss)] == [("007", "S1; S2")]


async def test_a_login_links_an_account_only_on_the_admins_word(arena):
    boss = await make_admin(arena)
    await arena.register("ze1")
    for query, username in [("", None), ("?link_existing=true", "ze1")]:
        await load(boss, BRIGHTSPACE + "#008,#bs2,Sample,Bo,,#\r\n", query)
        assert await listed(boss, "username") == [(username,), (None,)]


async def test_the_page_takes_what_the_command_does_and_keeps_it_when_refused(arena):
    boss, browser = await make_admin(arena), Browser(arena)
    await browser.submit("/sign-in", {"username": "boss", "password": boss.auth[1]})

    async def upload(data, **fields):
        return await browser.submit("/admin/roster", fields, files={"file": ("class", data)})

    polish = "id,name,section\n1,Łucja Example,Lab 4\n".encode("cp1250")
    assert "£ucja Example&#39; is misspelt" in (await upload(polish)).text
    mended = (await upload(polish, encoding="cp1250")).text
    assert "Łucja Example" in mended
    assert ">Lab 4</td>" in mended
    terms = workbook(7, sheets=("Spring", "Autumn"))
    refused = await upload(terms, sheet="Winter", reason="New term")
    assert refused.status_code == 400
    assert all(f'value="{typed}"' in refused.text for typed in ("Winter", "New term"))
    assert "1 added" in (await upload(terms, sheet="Autumn", reason="New term")).text
    assert (await boss.get(ADMIN + "log"))["acts"][0]["reason"] == "New term"
    assert (await browser.submit("/admin/roster", files={"reason": (None, "x")})).status_code == 400
