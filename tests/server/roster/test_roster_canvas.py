"""Canvas's gradebook as a roster."""

import pytest

from arena.service.roster.file import read_roster

GRADEBOOK = [
    ["\ufeffStudent", "ID", "SIS User ID", "SIS Login ID", "Section", "HW1 (12)"],
    ["", "", "", "", "", "Manual Posting"],
    ["    Points Possible", "", "", "", "", "10.00"],
    ['"Example, Ada"', "101", "0012345", "al1", "S1", "9"],
    ['"Student, Test"', "999", "", "8f3a9c", "S1", ""],
]


def read(rows, without=()):
    text = "\n".join(",".join(cell for at, cell in enumerate(row) if at not in without) for row in rows)
    entries, problems, *_ = read_roster(text.encode(), "utf-8")
    return [(entry.roster_id, entry.name) for entry in entries], [str(problem) for problem in problems]


@pytest.mark.parametrize(("without", "roster_id"), [((), "0012345"), ((2, 3), "101"), ((2, 3, 4), "101")])
def test_only_the_students_are_read(without, roster_id):
    assert read(GRADEBOOK, without) == ([(roster_id, "Example, Ada")], [])


@pytest.mark.parametrize("without", [(), (2,)])
def test_the_test_student_is_known_in_any_language(without):
    translated = ["Estudiante de prueba", "999", "", "8f3a9c01de" * 4, "S1", ""]
    assert read([*GRADEBOOK[:4], translated], without) == read(GRADEBOOK[:4], without)


def test_first_and_last_names_in_columns_of_their_own():
    rows = [["LastName,FirstName,ID,Section"], ["Points Possible,,,"], ["Example,Ada,101,S1"]]
    assert read([*rows, ["Student,Test,999,S1"]]) == ([("101", "Ada Example")], [])


def test_nobody_else_is_passed_over():
    no_id = ['"Late, Bo"', "102", "", "bl2", "S1", ""]
    assert read([*GRADEBOOK[:3], no_id, GRADEBOOK[3]])[0] == [
        ("bl2", "Late, Bo"),
        ("0012345", "Example, Ada"),
    ]
    assert read([["id,name"], ["1,Test Student"]]) == ([("1", "Test Student")], [])
