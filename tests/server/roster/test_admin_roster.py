"""Importing a class, and how its students come by their accounts."""

import pytest

from arena.service.roster.file import read_roster
from tests.server.admin_kit import ADMIN, acts, make_admin
from tests.server.clients import Browser, Caller

CLASS = b"id,name,email,username\n007,One,one@example.org,ada\n08,Two,two@example.org,\n"
SAVED_AS = [
    "id,name,email\n007,Zoë One,z@example.org\n",
    "\ufeffsep=;\r\nCourse 101;;\r\n\r\nStudent ID;First Name;Last name;E-mail\r\n"
    '="007";Zoë;One;z@example.org\r\n;;;\r\n',
    "EMAIL ADDRESS\tFull_Name\tOrgDefinedId\tGrade\r z@example.org \tZoë  One\t#007\tA\r",
    "Student,ID,SIS User ID,Email\n  Points Possible,,,\n"
    "Zoë One,5512,'007,z@example.org\n"
    '"Student, Test",9,,\n',
]
BAD_FILES = [
    (b"", "empty"),
    (b"name,mark\nOne,9\n", "no header"),
    (b"id,name\n", "no students"),
    (b"id,name,ID\n1,a,2\n", "two columns"),
    (b"id,name\n1,Zo\xeb\n", "not utf-8"),
    (b"PK\x03\x04", "workbook"),
    (b"id,name\n1.23457E+11,One\n", "line 2: a spreadsheet has rounded"),
    (b"id,name\n1,One\n1 row exported\n", "line 3: '1 row exported' looks like a footer"),
    (b"id,name\n1,One, Two\n", "line 2: more cells"),
    (b'id,name\n1,"One\n2,Two\n', "line 2: a quotation mark"),
    (b"id,username\n1,one@example.org\n", "line 2: the username is an email"),
    (b"id,name\n" + b"1,a\n" * 5001, "at most 5,000"),
]


@pytest.mark.parametrize("text", SAVED_AS, ids=range(len(SAVED_AS)))
def test_a_roster_reads_the_same_however_it_was_saved(text):
    entries, problems, *_ = read_roster(text.encode(), "utf-8")
    assert ([entry[1:5] for entry in entries], problems) == ([("007", "Zoë One", "z@example.org", "")], [])


@pytest.mark.parametrize(("data", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_a_bad_file_names_its_cause(data, cause):
    [problem] = read_roster(data, "utf-8").problems
    assert cause in str(problem)


async def students(boss):
    listed = (await boss.get(ADMIN + "roster"))["students"]
    return [(each["roster_id"], each["username"], each["has_joined"]) for each in listed]


@pytest.mark.both_databases
async def test_an_import_is_all_or_nothing_and_harmless_twice(arena):
    boss = await make_admin(arena)
    bad = CLASS + b",Three,,\n007,Four,,\n5,Five,five,\n6,Six,,house-six\n7,Seven,,Boss\n"
    problems = (await boss.post(ADMIN + "roster", bad))["problems"]
    assert [problem.partition(":")[0] for problem in problems] == [f"line {line}" for line in range(4, 9)]
    assert (await boss.post(ADMIN + "roster?dry_run=true", CLASS))["added"] == 2
    assert await students(boss) == []
    assert (await boss.post(ADMIN + "roster", CLASS))["added"] == 2
    assert (await boss.post(ADMIN + "roster", CLASS))["unchanged"] == 2
    [lost_zeros] = (await boss.post(ADMIN + "roster", b"id,name\n7,One\n"))["problems"]
    assert "'007'" in lost_zeros
    renamed = await boss.post(ADMIN + "roster", b"id,name\n08,Second\n")
    assert (renamed["updated"], renamed["absent"]) == (1, ["007"])
    assert await students(boss) == [("007", "ada", False), ("08", None, False)]
    assert [subject for _, subject in await acts(boss)] == ["2 added, 0 updated", "0 added, 1 updated"]


@pytest.mark.both_databases
async def test_students_join_by_their_own_links_while_registration_is_closed(arena):
    boss, early = await make_admin(arena), await arena.browser("early")
    await boss.post(ADMIN + "registration", {"mode": "closed"})
    await boss.post(ADMIN + "roster", CLASS + b"9,Three,,\n10,Four,,\n")
    paths = {link["roster_id"]: link["path"] for link in (await boss.post(ADMIN + "roster/links"))["links"]}
    assert await boss.post(ADMIN + "roster/links") == {"links": []}
    await Caller(arena, ("ada", "007")).get("/api/v1/tokens", 401)
    await Browser(arena).submit(paths["007"], {"password": "mine alone"})
    assert (
        await Browser(arena).submit(paths["08"], {"username": "Ada", "password": "whatever"})
    ).status_code == 409
    await Browser(arena).submit(paths["08"], {"username": "bo", "password": "mine alone"})
    await early.submit(paths["9"] + "/attach", {"is_mine": "true"})
    assert (await early.submit(paths["10"] + "/attach", {"is_mine": "true"})).status_code == 409
    for name in ("ada", "bo"):
        await Caller(arena, (name, "mine alone")).get("/api/v1/tokens")
    assert await students(boss) == [
        ("007", "ada", True),
        ("08", "bo", True),
        ("10", None, False),
        ("9", "early", True),
    ]
    renewed = (await boss.post(ADMIN + "roster/links", {"renew": True}))["links"]
    assert [link["roster_id"] for link in renewed] == ["10"]
    await boss.post(ADMIN + "roster/remove", {"roster_id": "10"})
    for path in (*paths.values(), renewed[0]["path"]):
        assert (await Browser(arena).visit(path)).status_code == 404


async def test_a_roster_id_is_refused_as_a_username_wherever_one_is_chosen(arena):
    boss, early = await make_admin(arena), await arena.browser("S123")
    await boss.post(ADMIN + "roster", CLASS + b"s123,Three,,\nab12,Four,,\n")
    paths = {link["roster_id"]: link["path"] for link in (await boss.post(ADMIN + "roster/links"))["links"]}
    for name, cause in [("08", "id"), (" 8", "id"), ("AB12", "id"), ("two@example.org", "email address")]:
        refused = await Browser(arena).submit(paths["08"], {"username": name, "password": "password"})
        assert refused.status_code == 400
        assert f"{cause}. Choose another." in refused.text
    assert (await early.submit(paths["s123"] + "/attach", {"is_mine": "true"})).status_code == 400
    form = {"username": "Ab12", "password": "password"}
    assert (await Browser(arena).submit("/sign-up", form)).status_code == 400
    for path in ("/api/v1/accounts", "/api/users/"):
        await arena.anyone.post(path, form, 400)
    assert "id" in (await boss.post(ADMIN + "accounts", {"username": "Ab12"}, 400))["message"]
    problems = (await boss.post(ADMIN + "roster", b"id,username\nx1,X1\nx2,ab12\n"))["problems"]
    assert len(problems) == 2
    assert (await Browser(arena).submit(paths["08"], {"username": "bo", "password": "password"})).ok


async def test_an_account_that_exists_is_linked_only_on_the_organisers_word(arena):
    boss, ada = await make_admin(arena), await arena.register("Ada")
    [problem] = (await boss.post(ADMIN + "roster", CLASS))["problems"]
    assert problem.startswith("line 2: an account called 'ada' exists")
    await boss.post(ADMIN + "roster?link_existing=true", CLASS)
    assert await students(boss) == [("007", "Ada", True), ("08", None, False)]
    await ada.get("/api/v1/tokens")


async def test_each_operation_on_the_roster_logs_its_reason(arena):
    boss = await make_admin(arena)
    await boss.raw("POST", ADMIN + "roster?reason=New+term", b"id,name\n7,Ada\n")
    await boss.post(ADMIN + "roster/links", {"reason": "Week one"})
    await boss.post(ADMIN + "roster/remove", {"roster_id": "7", "reason": "Left"})
    entries = (await boss.get(ADMIN + "log"))["acts"]
    assert [entry["reason"] for entry in entries] == ["Left", "Week one", "New term"]
