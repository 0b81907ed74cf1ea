"""Files with a place for each player, which `bayeselo` and Arena must read alike."""

import io

import openpyxl
import pytest

import bayeselo
from arena.ratings import rule_set_class
from arena.results_file.reader import parse_results
from arena.spreadsheets.problems import BadFile
from bayeselo import Ranking, Results

GAMES = [{"Ann": 1, "Bo": 2, "Cy": 2, "Di": 4}, {"Cy": 1, "Ann": 2, "Bo": 3}]
WITHOUT_TIES = [{"Ann": 1, "Bo": 2, "Cy": 3, "Di": 4}, {"Cy": 1, "Ann": 2, "Bo": 3}]
BY_PLAYER = "game,player,place|1,Ann,1|1,Bo,2|1,Cy,2|1,Di,4|2,Cy,1|2,Ann,2|2,Bo,3"


def as_bytes(text):
    return text.replace("|", "\n").encode()


def records(results):
    return dict(zip(results.names, results.records.by_player.T.tolist(), strict=True)), results.games


@pytest.fixture
def check(tmp_path):
    def both_read(text, games, **columns):
        (path := tmp_path / "games.csv").write_bytes(as_bytes(text))
        expected = Results.from_games(Ranking(list(game), list(game.values())) for game in games)
        assert records(bayeselo.read(path, columns=columns, warn=lambda _: None)) == records(expected)
        found = parse_results(as_bytes(text), columns=columns, needs_dates=False)
        assert [{seat.name: seat.place for seat in row.seats} for row in found.rows] == games
        return found

    return both_read


@pytest.mark.parametrize(
    "text",
    [
        BY_PLAYER,
        "Club night||Match ID;Name;Rank|a;Ann;1st|b;Ann;2nd|a;Bo;=2|b;Bo;3rd|a;Cy;T2|b;Cy;first|a;Di;DNF",
        "Race,Driver,Team,Pos,Time|Spa,Ann,X,1,1:02|,Bo,X,2=,|,Cy,Y,2-3,|,Di,Y,Ret,|,Ed,Z,DNS,"
        "|Monza,Cy,Y,P1,|,Ann,X,2.,|,Bo,X,#3,",
        "round,table,player,position,score|1,1,Ann,1,9|1,1,Bo,2,5|1,1,Cy,2,5|1,1,Di,3,0"
        "|1,2,Cy,1.0,7|1,2,Ann,2.0,2|1,2,Bo,3.0,1",
        "player1,player2,player3,player4,place1,place2,place3,place4|Di,Bo,Cy,Ann,4,2.5,2.5,1|Ann,Bo,Cy,,2,3,1",
        "P1,Rank,P2,Rank,P3,Rank,P4,Rank|Ann,1,Bo,2,Cy,2,Di,4|Cy,1,-,-,Ann,2,Bo,3",
        "played_at,player1,player2,result,player3,player4,place1,place2,place3,place4"
        "|2026-01-01,Ann,Bo,,Cy,Di,1,2,2,4|2026-01-02,Ann,Bo,,Cy,,2,3,1,",
        BY_PLAYER + "|3,Ann,|3,Bo,|3,Di,",
    ],
)
def test_layouts_with_places(check, text):
    check(text, GAMES)


@pytest.mark.parametrize(
    "header", ["1st,2nd,3rd,4th", "Winner,Runner-up,Third,Fourth", "1st place,2nd place,3rd place,4th place"]
)
def test_columns_that_are_places(check, header):
    check(f"{header}|Ann,Bo,Cy,Di|Cy,Ann,Bo,n/a", WITHOUT_TIES)


def test_named_columns_are_taken_at_their_word(check):
    text = "n,who,at|1,Ann,0|1,Bo,10|1,Cy,10|1,Di,30|2,Cy,0|2,Ann,1|2,Bo,2"
    check(text, GAMES, game_id="n", player="who", place="at")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("game,player,place|1,Ann,1|1,Bo,London", "line 3: 'London' is not a place"),
        ("game,player,place|1,Ann,1|1,Bo,", "line 3: 'Bo' has no place"),
        ("game,player,place|1,Ann,1|1,,2", "line 3: the place '2' has no player"),
        ("game,player,place|1,Ann,1|1,Bo,2|1,Cy,0", "line 2: a place of 0 .* --column place=place"),
        ("game,player,rank|1,Ann,1|1,Bo,57", "may be points"),
        ("round,player,place|1,Ann,1|1,Bo,2|1,Cy,1|1,Di,2", "two games, or teams"),
        ("game,player,position,score|1,Ann,1,5|1,Bo,2,9|1,Cy,3,1", "seats and not places"),
        ("game,player,position,rank|1,Ann,1,2|1,Bo,2,1", "both 'position' and 'rank' could be place"),
        (
            "date,player,place|2026-01-01,Ann,1|2026-01-01,Bo,2|2026-01-01,Ann,1",
            "line 4: 'Ann' is in one game",
        ),
        ("id,player,place|1,Ann,1|2,Bo,2", "fewer than two players: games are told apart by 'id'"),
        ("player,place|Ann,1|Bo,2", "--column game_id=HEADING"),
        ("p1,p2,p3,place1,place2|Ann,Bo,Cy,1,2", "no column has the place of 'p3'"),
        ("p1,p2,place1,place2,place3|Ann,Bo,1,2,3", "no column has the player whose place is 'place3'"),
        ("player1,player2,player3,winner|Ann,Bo,Cy,Bo", "give each a place"),
        ("1st,2nd,3rd|Ann,,Cy", "a place is empty above"),
        ("1st,2nd,3rd|Ann,Bo,Cy|Ann & Bo,Cy,", "line 3: 'Ann & Bo' may be a tie or a team"),
        ("1st,2nd,3rd,last|Ann,Bo,Cy,Di", "'last' does not follow on"),
        ("game,player,place|1,Ann,1|1,Smith, Bo,2", "line 3: 4 cells"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "games.csv").write_bytes(as_bytes(text))
    with pytest.raises(bayeselo.UnreadableInput, match=cause):
        bayeselo.read(path)
    with pytest.raises(BadFile, match=cause):
        parse_results(as_bytes(text), needs_dates=False)


def test_ranks_beside_a_result_are_still_ignored():
    [row] = parse_results(b"player1,player2,rank1,rank2,winner\nAnn,Bo,1,2,Bo", needs_dates=False).rows
    assert [(seat.name, seat.score, seat.place) for seat in row.seats] == [("Ann", 0, None), ("Bo", 1, None)]


def test_a_game_is_the_same_row_in_any_layout(check):
    one = check("game,player,place|1,Cy,3|1,Ann,1|1,Bo,2", [{"Ann": 1, "Bo": 2, "Cy": 3}])
    book = openpyxl.Workbook()
    for row in (["1st", "2nd", "3rd"], ["Ann", "Bo", "Cy"]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert parse_results(saved.getvalue(), needs_dates=False).rows == one.rows


@pytest.mark.parametrize("rules", ["heroes", "nelfe", "opleague"])
def test_a_community_rule_set_does_not_take_tied_places_for_a_team(rules):
    text = "date,category,player,place|" + "|".join(f"2026-01-01,ffa,{n},{p}" for n, p in ["a1", "b2", "c2"])
    [reason] = parse_results(as_bytes(text)).add_to(rule_set_class(rules)().open_book(), 2e9)
    assert "two players" in reason
