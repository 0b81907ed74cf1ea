"""Each course system's gradebook comes back with its grades, and otherwise byte for byte."""

import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.service.gradebook.filling import GradebookOptions, Mark, fill
from arena.spreadsheets.problems import BadFile
from arena.store.roster import Student

MARKS = {
    Student("007", "Zoë Ash", "zoe@example.edu"): Mark(7.5),
    Student("008", "Bo Birch", "bo@example.edu"): Mark(10),
    Student("009", "Cy Cedar", "cy@example.edu"): Mark(None, "An extension runs."),
}
# Each has the cells to be filled as {}, and what stands there in the export.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Bots (12),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Ash, Zoë",1,007,zoe,A,4.00,{},80.00
"Birch, Bo",2,008,bo,A,EX,{},
"Cedar, Cy",3,009,cy,A,,3.00,
"Student, Test",4,,0123456789abcdef0123456789abcdef01234567,A,,,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address","Assignment: Bots (Real)",\
"Assignment: Bots (Feedback)","Course total (Real)","Last downloaded from this course"
Zoë,Ash,,,,zoe@example.edu,{},"Good,  ""very""
good",-,1700000000
Bo,Birch,008,,,bo@example.edu,{},=1+1,-,1700000000
Cy,Cedar,009,,,cy@example.edu,-,,-,1700000000
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t\
"Total [Total Pts: up to 10 Score] |70"\t"Bots [Total Pts: 10 Score] |71"\r
"Ash"\t"Zoë"\t"zoe"\t"007"\t"2025-03-01 10:00:00"\t"Yes"\t""\t"{}"\r
"Birch"\t"Bo"\t"bo"\t"008"\t""\t"Yes"\t""\t"{}"\r
"Cedar"\t"Cy"\t"cy"\t"009"\t""\t"Yes"\t""\t""\r
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Bots Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\r
#007,#zoe,{},#\r
#008,#bo,{},#\r
#009,#cy,,#"""
EXPORTS = {
    "Canvas": (CANVAS, "utf-8-sig", "", ".csv"),
    "Moodle": (MOODLE, "utf-8", "-", ".csv"),
    "Blackboard": (BLACKBOARD, "utf-16", "", ".xls"),
    "Brightspace": (BRIGHTSPACE, "utf-8-sig", "", ".csv"),
}


def filled(file, column="bots", marks=MARKS, out_of=10):
    return fill(file.encode() if isinstance(file, str) else file, GradebookOptions(column), marks, out_of)


@pytest.mark.parametrize("system", EXPORTS)
def test_only_the_grades_change(system):
    text, encoding, empty, suffix = EXPORTS[system]
    done = filled(text.format(empty, empty).encode(encoding))
    assert done.content == text.format("7.5", "10").encode(encoding)
    assert (done.system, done.suffix, done.filled) == (system, suffix, 2)
    assert done.lists == [("Students whose cell is left as it was", ["Cy Cedar (009): An extension runs."])]
    assert filled(done.content) == done


@pytest.mark.parametrize(
    ("system", "endings"),
    [
        ("Canvas", ["Score,Cup", "Posting,,,", "(read only),10", "80.00,7.5", ",,,10", "3.00,,", "A,,,,"]),
        ("Moodle", ['course",Cup', '""very""', "0,7.5", "0,10", "0,-"]),
        ("Blackboard", ['|71"\t"Cup"', '""\t"7.5"', '""\t"10"', '""\t""\t""']),
        ("Brightspace", [">,Cup Points Grade,End-of-Line Indicator", ",,7.5,#", ",,10,#", "#cy,,,#"]),
    ],
)
def test_a_new_column_is_as_the_import_takes_it(system, endings):
    text, encoding, empty, _ = EXPORTS[system]
    done = filled(text.format(empty, empty).encode(encoding), "Cup")
    for line, ending in zip(done.content.decode(encoding).splitlines(), endings, strict=True):
        assert line.endswith(ending)
    assert "Bots'" in done.notes[-1]
    assert filled(done.content, "Cup").content == done.content


@pytest.mark.parametrize(("separator", "quote"), [(";", ""), (",", '"')])
def test_decimal_commas_and_an_old_encoding_are_kept(separator, quote):
    text = "Student|ID|SIS User ID|Section|Bots (1)\nPoints Possible||||'10,00'\nZoë Ash|1|007|A|{}\n"
    text = text.replace("|", separator).replace("'", quote)
    assert filled(text.format("").encode("cp1252")).content == text.format(f"{quote}7,5{quote}").encode(
        "cp1252"
    )


def test_a_workbook_comes_back_as_csv_without_formulas():
    book = openpyxl.Workbook()
    book.active.append(
        ["First name", "Last name", "Email address", "Bots (Real)", "Quiz (Real)", "Department"]
    )
    book.active.append(["Zoë", "Ash", "zoe@example.edu", "-", -1.25, "@SUM(A1)"])
    book.save(file := io.BytesIO())
    assert (
        filled(file.getvalue()).content.decode().splitlines()[1]
        == "Zoë,Ash,zoe@example.edu,7.5,-1.25,'@SUM(A1)"
    )


def test_nobody_is_guessed_and_all_who_are_left_out_are_named():
    rows = ["007,Zoë Ash,bo@example.edu", "008,Bo Oak,", "009,Cy Cedar,", ",Cy Cedar,cy@example.edu"]
    rows += ["7,Zoë Ash,", "1.2E+11,Ed Elm,", "010,Di Dale,"]
    marks = MARKS | {Student("010", "Dale, Di B.", ""): Mark(0, "No account.")}
    done = filled("id,name,email,bots\n" + "".join(f"{row},\n" for row in rows), marks=marks)
    assert [line.rpartition(",")[2] for line in done.content.decode().splitlines()[1:]] == [""] * 6 + ["0"]
    causes = ["email address of '008'", "another name", "another row", "another row", "not among", "rounded"]
    for cause, row in zip(causes, done.unmatched_rows, strict=True):
        assert cause in row
    assert done.missing_students == ["Zoë Ash (007)", "Bo Birch (008)", "Cy Cedar (009)"]
    assert done.zeros == ["Dale, Di B. (010): No account."]


def test_a_login_serves_where_it_is_one_students():
    logins = {"1": "zoe", "2": "bo", "3": "bo"}
    marks = {Student(number, "", "", login=login): Mark(int(number)) for number, login in logins.items()}
    text = "Username,Bots Points Grade,End-of-Line Indicator\n#Zoe,{},#\n#bo,,#\n"
    assert filled(text.format(""), marks=marks).content.decode() == text.format(1)


def test_an_excuse_stays_and_a_replaced_grade_and_other_points_are_named():
    done = filled(CANVAS.format("2.00", "EX"), out_of=30)
    assert done.content.decode() == CANVAS.format("7.5", "EX")
    assert done.replaced == ["Zoë Ash (007): '2.00' becomes 7.5."]
    assert done.not_filled[0] == "Bo Birch (008) is excused."
    assert "out of 30 points, but the column is out of 10" in done.notes[0]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (CANVAS.replace("Essay", "BOTS"), "bots", "both fit"),
        (CANVAS, "ID", "cannot be imported"),
        (CANVAS, "Section", "cannot be imported"),
        (CANVAS, "My Final Score", "cannot be imported"),
        (MOODLE, "Course total", "cannot be imported"),
        (BLACKBOARD, "Total", "cannot be imported"),
        (CANVAS, "=1+1", "formula"),
        (CANVAS, "?", "a letter or a digit"),
        ("id,name\n1,Ed\n", "bots", "no row matches"),
        ("a,b\n1,2\n", "bots", "no header"),
    ],
    ids=lambda value: value[:14],
)
def test_a_file_or_column_that_cannot_be_filled_is_refused(text, column, cause):
    with pytest.raises(BadFile, match=cause):
        filled(text, column)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text('ab",; \né', max_size=6), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(",;\t"))
def test_any_quoted_cell_comes_back_as_it_was(note, ending, separator):
    cell = '"{}"'.format(note.replace('"', '""'))
    rows = [
        ["id", "name", "note", "bots"],
        ["007", "Zoë Ash", cell, "{}"],
        [],
        ["008", "Bo Birch", cell, "{}"],
    ]
    text = ending.join(map(separator.join, rows))
    assert filled(text.format("", "")).content.decode() == text.format("7.5", "10")


@pytest.mark.parametrize(
    ("column", "is_new"),
    [
        ("Lab 1.1", True),
        ("Lab 1-1", True),
        ("Lab 1 - 1", True),
        ("lab11", False),
        ("C", True),
        ("c++", False),
    ],
)
def test_a_column_with_a_similar_name_keeps_its_grades(column, is_new):
    assert filled("id,name,Lab 11,C++\n007,Zoë Ash,3,4\n", column).is_new_column == is_new
