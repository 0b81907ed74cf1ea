"""Results files with the points of each side."""

import json

import pytest
from click.testing import CliRunner

from arena.cli.standings import standings
from arena.results_file.reader import parse_results
from arena.spreadsheets.problems import BadFile

HEADER = "player1,points1,player2,points2,player3,points3|"


def read(text, **options):
    return parse_results(
        text.replace("|", "\n").encode(), needs_dates=False, **{"wants_points": lambda: True, **options}
    )


def seats(found):
    return [[(seat.name, seat.points, seat.place) for seat in row.seats] for row in found.rows]


def test_sides_keep_their_order_and_places_follow_from_points():
    found = read(HEADER + "cy,\u22128,ada,12,bo,-4e0|bo,1.5|ada,,bo,")
    assert seats(found) == [[("cy", -8, 3), ("ada", 12, 1), ("bo", -4, 2)], [("bo", 1.5, 1)]]
    assert "Lines with no score, which were left out: 4." in found.notes


def test_given_places_stand_and_points_are_read_only_if_wanted():
    text = "played_at,player1,player2,result,place1,place2,points1,points2|2026-01-01,ada,bo,0-1,2,1,3,-3"
    assert seats(read(text)) == [[("ada", 3, 2), ("bo", -3, 1)]]
    assert seats(read(text, wants_points=lambda: False)) == [[("ada", None, None), ("bo", None, None)]]


def test_other_headings_and_rows_that_differ_only_in_points():
    found = read("Who,Tiles|ada,10|ada,20", columns={"player1": "Who", "points1": "Tiles"})
    assert len({row.content for row in found.rows}) == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ada,1,bo,", "needs points"),
        ("ada,nan", "needs points"),
        ("ada,1e999", "needs points"),
        ("ada,1,,2", "have no player"),
        ("ada,1,Ada,2", "twice"),
    ],
)
def test_bad_rows(row, cause):
    with pytest.raises(BadFile) as caught:
        read(HEADER + row)
    [problem] = caught.value.problems
    assert (cause in problem.cause, problem.line) == (True, 2)


def test_standings_are_the_plain_means_where_all_had_every_side(tmp_path):
    rows = "ada,12,bo,-4,cy,-8|bo,3.5,cy,-1.5,ada,-2|cy,0.5,ada,-1,bo,0.5"
    (path := tmp_path / "poker.csv").write_text((HEADER + rows).replace("|", "\n"))
    arguments = [str(path), "--rules", "average", "--set", "games_to_list=1"]
    [table] = json.loads(CliRunner().invoke(standings, [*arguments, "--format", "json"]).stdout)["tables"]
    assert {row["name"]: row["mean"] for row in table["rows"]} == pytest.approx({"ada": 3, "bo": 0, "cy": -3})
    assert "Mean" in CliRunner().invoke(standings, arguments).stdout
