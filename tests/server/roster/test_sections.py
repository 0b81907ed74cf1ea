"""A section is matched by its whole name, and nobody is put out of a league without the admin's yes."""

import pytest
import sqlalchemy as sa

from arena.service.roster.file import read_roster
from arena.store.migrations.versions.v018_cut_offs import separate_sections
from arena.store.roster import Student, read_students
from arena.store.schema.tables import LEAGUES, STUDENTS
from tests.server.members_kit import load_roster
from tests.server.reporters import API, enrol

ROSTER = "/api/v1/admin/roster"
ONE, TWO = "CS 101, Section 1", "CS 101, Section 2"


@pytest.mark.parametrize("written", [ONE, f"Lab; {ONE}"])
def test_a_comma_is_part_of_a_sections_name(written):
    [entry] = read_roster(f'id,name,section\n1,Ada,"{written}"'.encode()).entries
    student = Student("1", "", "", section=entry.section)
    assert [name for name in (ONE, TWO, "CS 101", "Section 1") if student.is_in(name)] == [ONE]


@pytest.mark.parametrize("heading", ["section", "groups"])
@pytest.mark.parametrize(("typed", "ids"), [(ONE, ["1"]), ("A, B", ["3", "4", "5"])])
async def test_a_typed_section_admits_only_its_own_students(arena, heading, typed, ids):
    [boss] = await enrol(arena, "boss")
    league = {"name": "lab", "settings": {"members": "roster", "sections": typed}}
    assert "one section or several" in (await boss.post("/api/v1/admin/leagues", league, 400))["message"]
    rows = f'id,name,{heading}\n1,Ada,"{ONE}"\n2,Bo,"{TWO}"\n3,Cy,A\n4,Di,B\n5,Ed,A; B'
    await boss.post(ROSTER, rows.encode())
    await boss.post("/api/v1/admin/leagues", league)
    overview = await boss.get("/api/v1/leagues/lab/admin/overview")
    assert sorted(row["roster_id"] for row in overview["players"]) == ids


@pytest.mark.league(members="roster", sections=["A"])
async def test_an_import_names_whom_it_would_put_out_and_waits_for_a_yes(arena):
    [boss] = await enrol(arena, "boss")
    await load_roster(boss, "1,Ada,ada,A", "2,Bo,,A", "3,Cy,,B")

    async def sections():
        return [each["section"] for each in (await boss.get(ROSTER))["students"]]

    one, both = b"id,name,section\n1,Ada,B\n3,Cy,C", b"id,name,section\n1,Ada,B\n2,Bo,"
    trial = await boss.post(ROSTER + "?dry_run=true", one)
    assert (trial["problems"], trial["put_out"]) == ([], {"rbc": ["Ada (1)"]})
    asked = await boss.post(ROSTER, one)
    assert asked["problems"] == ["This would put out of rbc: Ada (1)."]
    # The yes is for those who were named.
    confirmed = f"{ROSTER}?confirm={asked['confirmation']}"
    assert (await boss.post(confirmed, both))["problems"] == ["This would put out of rbc: Ada (1); Bo (2)."]
    assert await sections() == ["A", "A", "B"]
    for _ in range(2):
        assert (await boss.post(confirmed, one))["problems"] == []
    assert await sections() == ["B", "A", "C"]
    assert [row["roster_id"] for row in (await boss.get(API + "/admin/overview"))["players"]] == ["2"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("stored", "ids"),
    [([ONE], "0"), (["G1"], "2"), (["X"], "356"), (["A", "G1"], "27"), (["Z", "X and Z"], "6")],
)
async def test_sections_that_the_last_release_stored_keep_their_students(arena, stored, ids):
    with arena.engine.connect() as connection:
        for number, cell in enumerate([ONE, TWO, "A, G1", "X", "Y", "X, Y", "X and Z", "A"]):
            connection.execute(
                STUDENTS.insert().values(roster_id=str(number), name="", email="", section=cell)
            )
        connection.execute(LEAGUES.update().values(source="admin", config={"sections": stored}))
        separate_sections(connection)
        assert connection.scalar(sa.select(LEAGUES.c.config)) == {"sections": stored}
        members = [each.roster_id for each in read_students(connection) if any(map(each.is_in, stored))]
        assert "".join(members) == ids


@pytest.mark.parametrize(
    ("header", "written", "sections", "note"),
    [
        ("id,name,section", "Law and Art", ["Law and Art"], "Only a semicolon"),
        ("ID,Student,Section", "Law and Art;", ["Law and Art"], "Only a semicolon"),
        ("ID,Student,Section", f"{ONE} and Art", ["Art", ONE], "as several sections"),
        ("ID,Student,Section", "Art, Law, and Music", ["Law", "Art"], "as several sections"),
    ],
)
def test_and_parts_sections_only_in_a_list_from_canvas(header, written, sections, note):
    file = read_roster(f'{header}\n1,Ada,"{written}"'.encode())
    student = Student("1", "", "", section=file.entries[0].section)
    assert list(filter(student.is_in, ["Law and Art", "Law", "Art", ONE, "CS 101"])) == sections
    assert note in file.notes[0]
