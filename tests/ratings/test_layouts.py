"""Other people's headings and layouts. Both readers get every file, and must agree."""

import re
from collections import Counter

import pytest

import bayeselo
from arena.results_file import BadFile, parse_results
from bayeselo.readers.vocabulary import chosen_columns
from tests.bayeselo.simulation import listing
from tests.ratings.league import utc

ADA_WINS, BO_WINS, DRAWN = ("Ada", "beat", "Bo"), ("Bo", "beat", "Ada"), ("Ada", "drew", "Bo")


def told(one, other, score):
    if score == 0.5:
        return min(one, other), "drew", max(one, other)
    return (one, "beat", other) if score else (other, "beat", one)


def rows(text, *options):
    return parse_results(text.encode(), columns=chosen_columns(options), needs_dates=False)


@pytest.fixture(params=["arena", "bayeselo"])
def games(request, tmp_path):
    def by_arena(text, *options):
        seats = (row.seats for row in rows(text, *options).rows)
        return Counter(told(one.name, other.name, one.score) for one, other in seats)

    def by_bayeselo(text, *options):
        (tmp_path / "games").write_text(text, encoding="utf-8")
        results = bayeselo.read(tmp_path / "games", columns=chosen_columns(options), warn=lambda _: None)
        scores = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}
        return Counter(told(*game[:2], scores[game[2]]) for game in Counter(listing(results)).elements())

    chosen = by_arena if request.param == "arena" else by_bayeselo
    return lambda text, *options: chosen(text.replace(" / ", "\n"), *options)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Player 1,Player 2,Winner / 2025-03-04,Ada,Bo,Ada / ,Ada,Bo,bo / ,Bo,Ada,Tie",
        "model_a,model_b,winner / Ada,Bo,model_a / Ada,Bo,model_b / Ada,Bo,tie (bothbad)",
        "left,right,winner / Ada,Bo,left / Ada,Bo,right / Ada,Bo,tie",
        "P1;P2;Winner / Ada;Bo;1 / Ada;Bo;2 / Ada;Bo;draw",
        "black_id,white_id,winner / Bo,Ada,white / Bo,Ada,black / Ada,Bo,draw",
        "model_a,model_b,winner_model_a,winner_model_b,winner_tie"
        " / Ada,Bo,1,0,0 / Ada,Bo,0,1,0 / Ada,Bo,0,0,1",
        "home_team,away_team,home_score,away_score / Ada,Bo,10,9 / Ada,Bo,0,1 / Ada,Bo,0,0 / Ada,Bo,NA,NA",
        "Away,Away goals,Home,Home goals / Bo,1,Ada,3 / Bo,2,Ada,0 / Bo,2,Ada,2",
        "HomeTeam,AwayTeam,FTHG,FTAG,FTR / Ada,Bo,2,1,H / Ada,Bo,1,2,A / Ada,Bo,1,1,D",
        "Team A,Score,Team B,Score / Ada,2.1E+01,Bo,19 / Ada,-3,Bo,-2 / Ada,2½,Bo,2.5",
        "player1,player2,result / Ada,Bo,0-0 / Ada,Bo,3-1 / Ada,Bo,0-1",
        "home,away,score / Ada,Bo,1 : 0 / Ada,Bo,1–2 / Ada,Bo,0-0",
        "white,black,score / Ada,Bo,2-1 1/2 / Ada,Bo,1½-2½ / Ada,Bo,32-32",
        "player,opponent,outcome / Ada,Bo,W / Ada,Bo,loss / Ada,Bo,D",
        "player1,player2,score,winner / Ada,Bo,01-Mar,Ada / Ada,Bo,1-3,Bo / Ada,Bo,2-2,",
        "winner_id,winner_name,loser_id,loser_name,score,draw"
        " / 1,Ada,2,Bo,6-4 6-3, / 2,Bo,1,Ada,1-3,no / 1,Ada,2,Bo,1-1,x",
        "team1,player1,team2,player2,result / X,Ada,Y,Bo,Ada / X,Ada,Y,Bo,0 / X,Ada,Y,Bo,draw",
        "winner,loser,result / Ada,Bo,W / Bo,Ada, / Ada,Bo,D",
        "Winner,Loser,Was it a draw? / Ada,Bo,No / Bo,Ada,No / Ada,Bo,Yes",
        "p1,p2,winner,draw / Ada,Bo,Ada,no / Ada,Bo,Bo, / Ada,Bo,,yes",
        "Home Team,Away Team,Result / Ada,Bo,1 - 0 / Ada,Bo,2 - 3 / Ada,Bo,0 - 0 / Ada,Bo,",
        "player,opponent,colour,result / Ada,Bo,black,W / Ada,Bo,black,0 / Ada,Bo,white,1/2-1/2",
        "white,black,result,winner / Ada,Bo,1-0,yes / Ada,Bo,01-Jan,Bo / Ada,Bo,1/2-1/2,0",
        'a,b,winner,text / Ada,Bo,a,"1\n2, 3, 4, 5, 6" / Ada,Bo,b, / a,b,winner,text / Ada,Bo,tie,',
    ],
)
def test_a_win_a_loss_and_a_draw(text, games):
    assert games(text) == Counter([ADA_WINS, BO_WINS, DRAWN])


@pytest.mark.parametrize(
    ("text", "cause", "options", "game"),
    [
        ("Us,Them,result / Ada,Bo,1-0", "--column player1=", ["player1=Them", "player2=us"], BO_WINS),
        ("home,away,who / Ada,Bo,Bo", "--column result=", ["winner=who"], BO_WINS),
        ("home,away,left,right,result / X,Y,Ada,Bo,1", "--column player1=", ["player1=left"], ADA_WINS),
        ("away,home,score / Ada,Bo,3-1", "--column player1=", ["player1=away", "player2=home"], ADA_WINS),
        ("player b,player a,score / Ada,Bo,3-1", "either side", ["player1=#1", "player2=#2"], ADA_WINS),
        ("player,opponent,colour,result / Ada,Bo,black,1-0", "White's score", ["player1=player"], ADA_WINS),
        ("p1,p2,white,result / Ada,Bo,Bo,0-1", "--column player1=p1", ["player1=p1"], BO_WINS),
        ("p1,p2,result,draw / Ada,Bo,0,1", "disagree", ["tie="], BO_WINS),
        ("white,black,result,winner / Ada,Bo,1-0,Bo", "disagree", ["winner="], ADA_WINS),
        ("p1,p2,p3,p4,result / Ada,Bo,,,1", "more than two", ["player1=p1"], ADA_WINS),
        ("white,black,result / Ada,Bo,3-1", "--column score=result", ["score=result"], ADA_WINS),
        ("p1,p2,result / Ada,Bo,0-0", "--column score=result", ["score=result"], DRAWN),
        ("p1,p2,winner / Ada,Bo,0", "--column result=winner", ["result=winner"], BO_WINS),
        ("p1,p2,result,result / Ada,Bo,1,0", "--column 'result=#3'", ["result=#4"], BO_WINS),
        ("p1,p2,score1,score2,winner / Ada,Bo,3,1,Bo", "disagree.*--column winner=", ["winner="], ADA_WINS),
        ("p1,p2,score1,score2,winner / Ada,Bo,1,1,Bo", "disagree.*--column score1=", ["score1="], BO_WINS),
        ("winner,loser,score / Ada,Bo,2-2", "--column score=", ["score="], ADA_WINS),
        ("p1,p2,winner / Tie,Bo,Tie", "--column winner=winner", ["winner=winner"], ("Tie", "beat", "Bo")),
        ("winner,loser / Tie,Bo", "--column winner=winner", ["winner=winner"], ("Tie", "beat", "Bo")),
        ("a,b,winner / B,A,A", "--column winner=winner for names", ["winner=winner"], ("A", "beat", "B")),
        ("a,b,winner / B,A,A", "--column result=winner for sides", ["result=winner"], ("B", "beat", "A")),
    ],
)
def test_what_could_mean_two_things_is_refused_until_it_is_settled(text, cause, options, game, games):
    with pytest.raises((BadFile, bayeselo.UnreadableInput), match=cause):
        games(text)
    assert games(text, *options) == {game: 1}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        *(
            (f"home,away,score / Ada,Bo,{date}", [], "into a date")
            for date in ("01-Mar", "Mar-01", "3/1/2025", "45717", "03:01:00", "3-2001", "01-03")
        ),
        ("p1,p2,winner / Ada,Bo,-1", [], "neither of the players"),
        ("white,black,result / Ada,Bo,0 1", [], "not a result"),
        ("white,black,result / Ada,Bo,01", [], "not a result"),
        ("p1,p2,score 1,score 2,score 3 / Ada,Bo,21,19,17", [], "no column result"),
        ("black,white,result / Ada,Bo,win", [], "from either side"),
        ("p1,p2,winner / Ada,Bo,", [], "no result or winner"),
        ("p1,p2,winner / Ada,Bo,white", [], "neither of the players"),
        ("p1,p2,result / Ada,Bo,white", [], "not a result"),
        ("p1,p2,result / 1,2,2", [], "not a result"),
        ("p1,p2,winner / 7,8,8 / 5,6,1", [], "both names"),
        ("p1,p2,winner / Draw,Bo,draw", ["winner=winner"], "player or a draw"),
        ("p1,p2,winner / Tie,Bo,Tie / Ada,Bo,tie", ["winner=winner"], "both a player and a draw"),
        ("p1,p2,winner,loser / Ada,Bo,Ada,Ada", [], "disagree"),
        ("home,away,hg,ag / Ada,Bo,3,", [], "not a plain number"),
        ("a,b,winner_a,winner_b / Ada,Bo,1,1", [], "exactly one"),
        ("winner,loser,winner score,loser score / Ada,Bo,1,3", [], "disagree"),
        ("p1,p2,result / Ada,Bo,1", ["winner=Champ"], "no column 'Champ'"),
        ("p1,p2,result / Ada,Bo,1", ["champ=result"], "no field 'champ'"),
    ],
)
def test_no_winner_is_guessed(text, options, cause, games):
    with pytest.raises((BadFile, bayeselo.UnreadableInput), match=cause):
        games(text, *options)


def test_a_score_tells_a_player_called_tie_from_a_draw(games):
    found = games("p1,p2,winner,score / Tie,Bo,Tie,2-1 / Tie,Bo,tie,1-1")
    assert found == {("Tie", "beat", "Bo"): 1, ("Bo", "drew", "Tie"): 1}


def test_a_count_stands_for_that_many_games(games):
    assert games("white,black,result,count / Ada,Bo,1-0,3 / Bo,Ada,1-0,0") == {ADA_WINS: 3}


def test_columns_beside_a_standard_header_are_left_alone(games):
    assert games("white,black,result,score,loser,white score,black score / Ada,Bo,1-0,+3,x,0,5") == {
        ADA_WINS: 1
    }
    assert games("played_at,player1,player2,winner,count,time,score / 2025-03-04,Ada,Bo,Bo,7,5+3,2-0") == {
        BO_WINS: 1
    }
    assert games("played_at,player1,player2,winner,score1,score2 / 2025-03-04,Tie,Bo,Tie,70,72") == {
        ("Tie", "beat", "Bo"): 1
    }


def test_each_misspelt_winner_is_named_with_the_likely_player(tmp_path):
    text = "p1,p2,winner\n" + "".join(
        f"Ada Lovelace,Bo Li,{who}\n" for who in ("Ada Lovelce", "Bo Li", "bo", "Zed")
    )
    (tmp_path / "games").write_text(text)
    with pytest.raises(BadFile) as by_arena:
        rows(text)
    with pytest.raises(bayeselo.UnreadableInput) as by_bayeselo:
        bayeselo.read(tmp_path / "games")
    for problems in (by_arena.value.problems, by_bayeselo.value.args):
        found = [re.search(r"line (\d): .*players: (\w+ '.*?')", str(each)).groups() for each in problems]
        assert found == [("2", "if 'Ada Lovelace'"), ("4", "if 'Bo Li'"), ("5", "write 'Ada Lovelace'")]


@pytest.mark.parametrize(("last", "is_twice"), [("Bo,Ada,0", True), ("Bo,Ada,1", False)])
def test_games_that_are_listed_from_both_sides_are_noticed(last, is_twice, tmp_path):
    text, warned = f"player,opponent,result\nAda,Bo,1\n{last}\n", []
    (tmp_path / "games").write_text(text)
    bayeselo.read(tmp_path / "games", warn=warned.append)
    assert ["counts twice" in str(notes) for notes in (warned, rows(text).notes)] == [is_twice] * 2


def test_dates():
    (row,) = rows("Match date,Kick-off,home,away,score\n30/11/1872,14:00,Ada,Bo,0-0").rows
    assert row.played_at == utc("1872-11-30T14:00")
    assert rows("tstamp,a,b,winner\n1741113000000,Ada,Bo,a").rows[0].played_at == utc("2025-03-04T18:30")
    with pytest.raises(BadFile, match="--column played_at="):
        parse_results(b"winner,loser\nAda,Bo")


def test_the_reading_is_told():
    assert rows("Date,Home,Away,Score\n2025-03-04,Ada,Bo,3-1").notes == (
        "Read 'Date' as played_at, 'Home' as player1, 'Away' as player2, 'Score' as score.",
        "A score such as 3-1 is one game, won by the side with more.",
    )


def test_winners_do_not_all_get_the_first_seat():
    found = rows("winner,loser\n" + "".join(f"a{number},b{number * 7}\n" for number in range(200))).rows
    assert 70 < sum(row.seats[0].score for row in found) < 130


def test_ditto_marks_do_not_swallow_a_row():
    with pytest.raises(BadFile, match="quotation mark"):
        rows('p1,p2,winner,note\nAda,Bo,Ada,"\nCy,Bo,Cy,"\n')
