import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from arena.model import Kind
from arena.ratings import Details, Finish, State, Tournament
from arena.results_file import BadFile, DateOrder, parse_results, parse_time, sheets
from tests.ratings.league import utc

HEADER = "played_at,player1,player2,result"
CLEAN = f"{HEADER}\n2025-03-04 18:30,Zoë,Bo,1-0\n2025-03-25,Bo,Zoë,1/2-1/2\n"


def read(text, **options):
    return parse_results(text.encode() if isinstance(text, str) else text, **options)


def said(text, **options):
    return [(row.played_at, row.seats, row.content, row.occurrence) for row in read(text, **options).rows]


def problems(text, **options):
    with pytest.raises(BadFile) as caught:
        read(text, **options)
    return str(caught.value).splitlines()


def workbook(**rows_by_sheet):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in rows_by_sheet.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def test_every_column():
    found = read(
        f"{HEADER},faction1,faction2,category,tournament,game,genre,official,practice,bot1,bot2,replay,ending\n"
        "2025-03-04,a,b,0-1,Zerg,Haven,duel,Cup,Pong,,Yes,x,TRUE,no,a.rep,Abandon\n"
        "2025-03-04,a,b,,,,,,pong,sports,,,,,,no contest\n"
        "2025-03-04,a,b,1-0,,,,,,,,,,,,disputed\n"
    )
    first, second, third = found.rows
    assert [(seat.kind, seat.score, seat.faction) for seat in first.seats] == [
        (Kind.BOT, 0, "Zerg"),
        (Kind.HUMAN, 1, "Haven"),
    ]
    assert first.details == Details("duel", "Cup", True, "Pong", "sports", True, True, Finish.ABANDON)
    assert (first.replay, second.details.finish, third.state) == ("a.rep", Finish.NO_CONTEST, State.DISPUTED)
    assert found.tournaments() == [Tournament("Cup", official=True)]
    assert "only some rows, so rated as two players: 'a'" in found.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        'Our "ladder, 2025\n\n' + CLEAN + ",,,\n\n" + HEADER,
        CLEAN.replace(HEADER, "Played At, Player 1, Player 2, RESULT").replace("Bo,Zoë", " bo ,ZOE\u0308"),
        CLEAN.replace("1-0", "1:0").replace("1/2-1/2", "½–½"),
        CLEAN.replace("result", "winner").replace("1-0", "zoë").replace("1/2-1/2", "Draw"),
        CLEAN.replace("result", "result,winner").replace("1-0", "Jan-00,Zoë"),
        CLEAN.replace("2025-03-04", "04/03/2025").replace("2025-03-25", "25/03/2025"),
        CLEAN.replace("2025-03-04 18:30", "3/4/25 6:30 PM").replace("2025-03-25", "3/25/25"),
    ],
)
def test_files_as_people_save_them(text):
    assert said(text) == said(CLEAN)


def test_a_workbook():
    rows = [["Results"], [], [None, *HEADER.split(",")]]
    rows += [[None, datetime(2025, 3, 4, 18, 30), "Zoë", "Bo", "1-0"], [None, 45741, "Bo", "Zoë", 0.5]]
    assert said(workbook(Notes=[["hello"]], Games=rows)) == said(CLEAN)
    assert "--sheet" in problems(workbook(A=rows, B=rows))[0]
    assert said(workbook(A=rows[:4], B=rows), sheet="b") == said(CLEAN)
    rows[3][4] = datetime(2000, 1, 1)
    assert problems(workbook(A=rows))[0].startswith("line 4: the result '2000-01-01 00:00:00' looks like")


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-04T21:30+03:00",
        "2025/3/4 21:30 UTC+3",
        "2025-03-04 18:30:00 UTC",
        "4 March 2025 18:30",
        "Tue, Mar 4, 2025 6:30 pm",
        "04-Mar-25 18:30",
        "45720.770833333",
        "1741113000",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text) == utc("2025-03-04T18:30")


@pytest.mark.parametrize(
    "text",
    ["4 March", "March 2025", "18:30", "2025-13-04", "31/02/2025", "2025-03-04 18:30 EST", "0025-03-04", "7"],
)
def test_times_that_are_not_guessed(text):
    with pytest.raises(ValueError, match=r"date|zone"):
        parse_time(text, DateOrder.DAY_FIRST)


def test_dates_that_could_be_either_way_round():
    text = f"{HEADER}\n03/04/2025,a,b,1-0\n05.06.2025 18.30,a,b,1-0\n"
    assert problems(text) == [
        "line 2: the date '03/04/2025' could be day-first or month-first: say --day-first or --month-first"
        " (1 more like it)"
    ]
    assert said(text, date_order=DateOrder.DAY_FIRST)[1][0] == utc("2025-06-05T18:30")
    assert said(text, date_order=DateOrder.MONTH_FIRST)[0][0] == utc("2025-03-04")
    assert "--day-first" in problems(text + "13/04/2025,a,b,1-0\n04/13/2025,a,b,1-0")[0]
    assert "--day-first" in problems(f"{HEADER}\n25-03-14,a,b,1-0")[0]
    assert "read month-first" in problems(text + "13/04/2025,a,b,1-0", date_order=DateOrder.MONTH_FIRST)[0]


def test_every_bad_row_is_listed_with_its_line():
    bad = {
        "soon,a,b,1-0": "not a date",
        "2025-03-04,,b,1-0": "player1 is empty",
        "2025-03-04,a,A,1-0": "both players",
        "2025-03-04,a,b,2-1": "not the result of one game",
        "2025-03-04,a,b,01-Jan": "turned into a date",
        "2025-03-04,a,b,": "no result",
        "2025-03-04,a,b,1-0,b": "disagree",
        "2025-03-04,a,b,,c": "neither of the players",
        "2025-03-04,a,b,1-0,,maybe": "write yes or no",
        "2025-03-04,a,b,1/2-1/2,,,abandon": "cannot be a draw",
        "2025-03-04,a,b,1-0,,,quit": "not an ending",
        "2025-03-04,a\x1b[2J,b,1-0": "control character",
        "2025-03-04,#NAME?,b,1-0": "spreadsheet error",
        "2025-03-04,a,b,1-0,,,,,extra": "put quotes round",
    }
    top = f'Title\n{HEADER},winner,practice,ending,note\n2025-03-04,a,b,1-0,,,,"two\nlines"\n'
    found = problems(top + "\n".join(bad))
    for line, (message, cause) in enumerate(zip(found, bad.values(), strict=True), 5):
        assert message.startswith(f"line {line}: ")
        assert cause in message


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a,b,c\n1,2,3", "no header"),
        (b"date,player1,player2,result", "no column played_at"),
        (f"{HEADER},Result", "two columns"),
        (CLEAN.encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (f'{HEADER},note\n2025-03-04,a,b,1-0,"oops\n2025-03-05,a,b,1-0,\n', "line 2: a quotation mark"),
        (f"{HEADER},game,genre\n2025-03-04,a,b,1-0,Pong,x\n2025-03-04,a,b,1-0,pong,y", "line 3: 'Pong' has"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_unreadable_files(data, cause):
    (message,) = problems(data)
    assert cause in message


def test_another_encoding_can_be_named():
    assert said(CLEAN.encode("utf-16"), encoding="utf-16") == said(CLEAN)


def test_limits(monkeypatch):
    monkeypatch.setattr(sheets, "MOST_LINES", 2)
    assert problems(CLEAN) == ["the file has more than 2 lines"]
    monkeypatch.setattr(sheets, "MOST_BYTES", 1 << 20)
    assert problems(CLEAN + " " * (1 << 20)) == ["the file is larger than 1 MB"]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * (2 << 20))
    assert "unpacks to more than 1 MB" in problems(packed.getvalue())[0]


def test_a_row_is_known_by_its_content_and_occurrence():
    win, loss = "2025-03-04,a,b,1-0\n", "2025-03-04,a,b,0-1\n"
    before, after = (
        {(row.content, row.occurrence) for row in read(f"{HEADER}\n{rows}").rows}
        for rows in (win + win, loss + win.upper() + win + win)
    )
    assert (len(before), len(after), before < after) == (2, 4, True)


def test_what_was_assumed_is_told():
    notes = read(f"{HEADER},practise\n2025-03-04,Bo  Li,a,1-0,yes\n2025-03-04,bo li,a,1-0").notes
    assert notes == ("Columns that were ignored: 'practise'.", "Taken as one player: 'Bo Li' and 'bo li'.")


def test_factions_are_matched_to_the_listed_ones_or_named():
    written = ["\uff28\uff41\uff56\uff45\uff4e", "Haven.", "great-horde", "Heaven", "C++", "C#"]
    found = read(f"{HEADER},faction1\n" + "".join(f"2025-03-04,a,b,1-0,{name}\n" for name in written))
    matched = found.with_factions(["Haven", "Great Horde", "C++", "C", "C!"])
    assert [row.seats[0].faction for row in matched.rows] == ["Haven", "Haven", "Great Horde", *written[3:]]
    assert matched.notes[-1].endswith(": 'Heaven', 'C#'.")
    assert [row.content for row in matched.rows] == [row.content for row in found.rows]
    assert found.with_factions(()) == found


def test_an_exported_team_is_not_taken_for_a_player():
    assert "looks like a team" in problems(f"{HEADER}\n2025-03-04,a; b,c; d,1-0\n")[-1]


def test_names_that_look_alike_stay_apart_with_a_note():
    wide = "\uff22\uff4f"
    found = read(f"{HEADER}\n2025-03-04,Ann,Bo,1-0\n2025-03-05,Ann.,{wide},1-0\n2025-03-06,??,!!,1-0")
    assert len(found.names()) == 6
    (note,) = found.notes
    assert note.endswith(f"different players: 'Ann' and 'Ann.', 'Bo' and '{wide}'.")
