"""Other people's headings and layouts. Both readers get every file, and must agree."""

import re
import shlex
from collections import Counter

import pytest

import bayeselo
from arena.results_file.reader import parse_results
from arena.spreadsheets.problems import BadFile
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
        "Team A,Score,Team B,Score / Ada,2.1E+01,Bo,19 / Ada,2,Bo,3 / Ada,2½,Bo,2.5",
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
        ("p1,p2,winner / Ada,Bo,0", "--column won1=winner", ["won1=winner"], BO_WINS),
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
    assert games(
        "played_at,player1,player2,winner,count,time,score / 2025-03-04,Ada,Bo,Bo,7,5+3,2-0", "count="
    ) == {BO_WINS: 1}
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


def advice(games, text, *options):
    """The arguments of the `--column` options that the refusal offers, as a shell would pass them on."""
    with pytest.raises((BadFile, bayeselo.UnreadableInput)) as refusal:
        games(text, *options)
    offered = re.findall(r"""--column ("[^"]*"|'[^']*'|[^\s,]*)""", str(refusal.value).splitlines()[0])
    return [shlex.split(option)[0] for option in offered]


SET_WINNER = (
    "P1,P2,set winner,P1Score,P2Score / Ada,Bo,0,2,0 / Ada,Bo,0,-2,-2 / Bo,Ada,1,-2,-2 / Ada,Bo,1,-2,-2"
)


@pytest.mark.parametrize(
    ("text", "followed", "expected"),
    [
        (SET_WINNER, ["won2=set winner"], {ADA_WINS: 3, BO_WINS: 1}),
        ("p1,p2,winner / Ada,Bo,0 / Ada,Bo,1 / Bo,Ada,1", ["won2=winner"], {ADA_WINS: 2, BO_WINS: 1}),
        ("p1,p2,winner / Ada,Bo,1", ["won2=winner"], {BO_WINS: 1}),
        ("p1,p2,p1Won / Ada,Bo,true / Ada,Bo,false", ["won1=p1Won"], {ADA_WINS: 1, BO_WINS: 1}),
        ("home,away,score,Shootout winner / Ada,Bo,1-1,Bo", ["winner="], {DRAWN: 1}),
        ("p1,p2,winner of $1 / Ada,Bo,Bo", ["winner=#3"], {BO_WINS: 1}),
        (
            "team1,team2,result,winner / Ada,Bo,normal,Ada / Ada,Bo,normal,Bo",
            ["result="],
            {ADA_WINS: 1, BO_WINS: 1},
        ),
        ("winner,loser,result / Ada,Bo,abandoned", ["result="], {ADA_WINS: 1}),
        ("Result,Opponent,Team / W,Bo,Ada", ["player1=Team", "player2=Opponent"], {ADA_WINS: 1}),
        ("winner,loser,Final outcome / Ada,Bo,draw", ["result=Final outcome"], {DRAWN: 1}),
        ("winner,loser,Ended in a draw / Ada,Bo,yes", ["tie=Ended in a draw"], {DRAWN: 1}),
        ("p1,p2,score1,score2 / Ada,Bo,-2,-3", ["score1=score1", "score2=score2"], {ADA_WINS: 1}),
        (
            "Player 1,Player 2,Player 1 Points,Player 2 Points / Ada,Bo,15,21",
            ["score1=Player 1 Points", "score2=Player 2 Points"],
            {BO_WINS: 1},
        ),
        ("played_at,player1,player2,winner,count / 2025-03-04,Ada,Bo,Bo,7", ["count=count"], {BO_WINS: 7}),
        ("white,black,result,forfeit / Ada,Bo,1-0,maybe", ["unplayed="], {ADA_WINS: 1}),
        ("white,black,result,note / Ada,Bo,1-0,nearly a walkover", ["unplayed="], {ADA_WINS: 1}),
        ("white,black,result,ending / Ada,Bo,1-0,mate", ["ending="], {ADA_WINS: 1}),
        ("player,opponent,result / Ada,Bo,W / Bo,Ada,L", ["count="], {ADA_WINS: 2}),
    ],
)
def test_a_column_that_is_not_understood_is_refused_with_advice_that_works(text, followed, expected, games):
    assert set(followed) <= set(advice(games, text))
    assert games(text, *followed) == expected


@pytest.mark.parametrize("option", ["winner=", "winner=set winner", "won1=set winner"])
def test_the_wrong_advice_on_a_winner_column_rates_nothing(option, games):
    assert advice(games, SET_WINNER, option)


@pytest.mark.parametrize(
    "text",
    [
        "player1,player2,result,win probability / Ada,Bo,1-0,0.4",
        "home,away,home score,away score,Home win odds,Draw odds / Ada,Bo,1,0,2.5,3",
        "draw_size,winner_name,winner_rank,loser_name,loser_rank,score / 32,Ada,1,Bo,2,6-1 6-2",
        "p1,p2,winner,Expected result / Ada,Bo,Ada,0.3",
        "white,black,result,notes / Ada,Bo,1-0,postponed from Tuesday",
        "white,black,result,comment / Ada,Bo,1-0,bye bye queen",
    ],
)
def test_a_measure_or_a_remark_is_no_reason_to_refuse_a_file(text, games):
    assert games(text) == {ADA_WINS: 1}


def test_a_ladders_points_do_not_decide_a_game(games):
    assert games("Player 1,Player 2,Player 1 Points,Player 2 Points,Winner / Ada,Bo,980,1204,Ada") == {
        ADA_WINS: 1
    }


@pytest.mark.parametrize(
    "text",
    [
        "Team,Opponent,Result / North United,South,W / South,North Utd,L / South,East,W / East,South,L",
        "p1,p2,result / Ada,Bo,1 / Ada,Cy,0 / Bo,Ada,0 / Bo,Cy,.5 / Cy,Ada,1 / Cy,Bo,.5",
    ],
)
def test_games_that_are_listed_from_both_sides_are_refused(text, games):
    with pytest.raises((BadFile, bayeselo.UnreadableInput), match="listed from both sides"):
        games(text)


@pytest.mark.parametrize("sides", ["white,black", "home,away"])
def test_a_return_game_is_a_game_of_its_own(sides, games):
    assert games(f"{sides},result" + " / Ada,Bo,1-0 / Bo,Ada,0-1" * 4) == {ADA_WINS: 8}


@pytest.mark.parametrize("top", ["", "Our club,,, / ", "When,Us,Them,How / "])
@pytest.mark.parametrize("results", [("1", "0", ".5"), ("W", "L", "D"), ("Ada", "Bo", "draw")])
def test_no_game_is_taken_for_the_header(top, results, games):
    text = top + " / ".join(f"2025-03-01,Ada,Bo,{result}" for result in (results[0], *results))
    assert games(text, "white=#2", "black=#3", "result=#4") == {ADA_WINS: 2, BO_WINS: 1, DRAWN: 1}


def test_winners_and_losers_with_no_header(games):
    options = "winner=#1", "loser=#2"
    for top in ("", "Winner,Loser / "):
        assert games(top + "Ada,Bo / Bo,Ada", *options) == {ADA_WINS: 1, BO_WINS: 1}
    assert games("1,2 / 2,3", *options) == {("1", "beat", "2"): 1, ("2", "beat", "3"): 1}
    with pytest.raises((BadFile, bayeselo.UnreadableInput), match="may be headings or players"):
        games("Gagnant,Perdant / Ada,Bo / Bo,Ada", *options)


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("winner_name,loser_name,score / Ada,Bo,6-3 2-1 RET / Cy,Ada,W/O", "W/O"),
        ("winner,loser,score / Ada,Bo,6-3 2-1 DEF / Cy,Ada,Def.", "Def."),
        ("Winner,Loser,Comment / Ada,Bo,Retired / Cy,Ada,Walkover", "Walkover"),
        ("white,black,result / Ada,Bo,1-0 / Cy,Ada,+/-", "+/-"),
        ("white,black,result / Ada,Bo,1-0 / Cy,Ada,1-0 ff", "1-0 ff"),
        ("white,black,result,termination / Ada,Bo,1-0,Time forfeit / Cy,Ada,1-0,forfeit", "forfeit"),
        ("home,away,hg,ag,Forfeit? / Ada,Bo,1,0,no / Cy,Ada,3,0,yes", "Forfeit?"),
        ("p1,p2,winner,ending / Ada,Bo,Ada, / Cy,Ada,Cy,no-show", "no-show"),
    ],
)
def test_a_walkover_is_named_and_not_rated(text, sign, tmp_path):
    text, warned = text.replace(" / ", "\n"), []
    (tmp_path / "games").write_text(text)
    results, found = bayeselo.read(tmp_path / "games", warn=warned.append), rows(text)
    assert (results.games, len(found.rows), {*results.names, *found.names()}) == (1, 1, {"Ada", "Bo"})
    for notes in (warned, found.notes):
        assert f"{sign!r} between 'Cy' and 'Ada' on line 3" in " ".join(notes)


def test_ignoring_the_scores_does_not_rate_a_walkover(games):
    assert games("winner,loser,score / Ada,Bo,2-2 / Bo,Ada,w/o", "score=") == {ADA_WINS: 1}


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


@pytest.mark.parametrize(
    "text",
    ['p1,p2,winner,note / Ada,Bo,Ada," / Cy,Bo,Cy," / ', 'p1,p2,result,note / Ada,Bo,1,"oops / Cy,Bo,0, / '],
)
def test_a_quotation_mark_in_a_note_does_not_swallow_a_row(text, games):
    with pytest.raises((BadFile, bayeselo.UnreadableInput), match="line 2: a quotation mark"):
        games(text)


def test_an_invisible_space_makes_no_new_player(games):
    assert games("p1,p2,result / Ada,Bo,1 / Ada\u200b,Bo,1") == {ADA_WINS: 2}
