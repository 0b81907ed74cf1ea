import gzip
import json

import pytest

import bayeselo
from tests.bayeselo.simulation import listing

GAMES = {("Müller", "Bo", "1-0"): 3, ("Bo", "Zoë", "1/2-1/2"): 1, ("Zoë", "Müller", "0-1"): 1200}
CLEAN = "white,black,result,count\nMüller,Bo,1-0,3\nBo,Zoë,1/2-1/2,1\nZoë,Müller,0-1,1200\n"
SEMICOLONS = CLEAN.replace(",", ";")
FORMS = {
    "clean": CLEAN,
    "Excel UTF-8": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Excel Windows": SEMICOLONS.encode("cp1252"),
    "Excel Macintosh": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "gzip": gzip.compress(CLEAN.encode()),
    "title": 'Club "A", 2026,,,\n,,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "capitals and spaces": CLEAN.replace("white,black", " White,BLACK ").replace(",", ", "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "columns reordered": "".join(
        ",".join(["x", *line.split(",")[::-1]]) + "\n" for line in CLEAN.splitlines()
    ),
    "scores": SEMICOLONS.replace("1-0", "1,0").replace("1/2-1/2", "0,5").replace("0-1", "0"),
    "typed results": CLEAN.replace("1-0", "1 : 0").replace("1/2-1/2", "½–½").replace("0-1", "Black"),
    "results kept as text": CLEAN.replace("1-0", '="1-0"').replace("0-1", "'0-1"),
    "formatted counts": CLEAN.replace(",3", ",3.0").replace("1200", '"1,200"'),
    "exponent": CLEAN.replace("1200", "1.2e+03"),
    "games for count": CLEAN.replace("count", "Games"),
    "header repeated": CLEAN.replace("\nBo", "\nwhite,black,result,count\nBo"),
    "no header": "".join(f"{','.join(game)}\n" * count for game, count in GAMES.items()),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(form, read):
    assert listing(read(FORMS[form])) == GAMES


def test_unicode_text_from_excel(read):
    assert listing(read(FORMS["tabs"].encode("utf-16"), encoding="utf-16")) == GAMES


def test_games_not_yet_played_are_counted_apart(read):
    results = read("white,black,result\na,b,1-0\na,b,*\nb,a,\nb,a\n")
    assert (results.games, results.unfinished) == (1, 3)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,b,2-0,1", "'2-0' is not a result"),
        ("a,b,1-1,1", "'1-1' is not a result"),
        *(
            (f"a,b,{date},1", "into a date")
            for date in ("Jan-00", "01/01/2000", "2026-01-02", "2-Jan", "36526")
        ),
        ("a,,1-0,1", "the name under 'black' is missing"),
        ("Total", "'Total' is not a game"),
        ("Smith, J,b,1-0,1", "5 cells, not 4"),
        ('"a,b,1-0,1', "quotation mark is not closed"),
        *((f"a,b,1-0,{count}", "not a whole number") for count in ("-1", "2.5", "", "many", "1e99")),
        ("a,b,1-0,1.000", "may or may not be in thousands"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(row, cause, read):
    with pytest.raises(bayeselo.UnreadableInput, match=f"games: line 6: .*{cause}"):
        read(f"A title\n{CLEAN}{row}\na,b,1-0,1\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("us,them,how\nx,y,1-0\n", "header that names two sides"),
        ("white,black,result,Result\na,b,1-0,0-1\n", "two columns are headed result"),
        (b"PK\x03\x04\x14\x00", "save a workbook as CSV"),
        ("x" * 2_000_000, "longer than 1 MB"),
    ],
    ids=["other header", "column twice", "workbook", "long line"],
)
def test_a_file_that_is_not_results(content, cause, read):
    with pytest.raises(bayeselo.UnreadableInput, match=cause):
        read(content)


@pytest.mark.parametrize("heading", ["n", "Freq", "counts"])
def test_a_column_that_may_hold_counts_is_not_ignored_in_silence(heading, read):
    content = CLEAN.replace("count", heading)
    with pytest.raises(bayeselo.UnreadableInput, match=f"the column '{heading}' could change"):
        read(content)
    assert [read(content, columns={"count": name}).games for name in (heading, "")] == [1204, 3]
    assert read(f"{heading},white,black,result,count\n1,a,b,1-0,5\n").games == 5


@pytest.mark.parametrize("content", [CLEAN, "<html>Not found</html>", ""])
def test_one_file_without_games_among_several_is_named(content, saved):
    problems, other = [], saved(content, "other.pgn")
    assert listing(bayeselo.read(saved(CLEAN), other, warn=problems.append)) == GAMES
    assert problems == [f"{other}: found no games in it"]


def test_other_sides_do_not_get_the_constants_of_chess(command, saved):
    ran = command(saved("model_a,model_b,winner\nm1,m2,model_a\nm2,m1,tie\n"), "--format", "json")
    found = json.loads(ran.out)
    assert [found["players"][0][field] for field in ("name", "wins", "draws")] == ["m1", 1, 1]
    assert found["advantage"] == 0
    assert "read 'model_a' as player1, 'model_b' as player2, 'winner' as winner" in ran.err
    results = bayeselo.read(saved(CLEAN.replace("white,black", "home,away") + "Bo,Müller,1-0,1\n"))
    assert bayeselo.fit(results).elo == bayeselo.fit(results, advantage=0, drawelo="auto").elo
    assert bayeselo.fit(results, advantage=20).advantage == 20
    chess = bayeselo.read(saved("x,y,result\na,b,1-0"), columns={"white": "x", "black": "y"})
    assert (bayeselo.fit(chess).advantage, bayeselo.fit(chess).drawelo) == (32.8, 97.3)
    assert "who moved first" in command(saved("winner,loser\na,b\n"), "--advantage", "fit").err


def test_names_that_look_alike_are_pointed_out(command, saved):
    ran = command(saved("white,black,result\nAda,SF 1.1,1-0\nA. da,SF 11,1-0\n\uff21da,SF 11,0-1\n"))
    assert "'Ada' and 'A. da', and 1 more like them" in ran.err


def test_a_ladders_void_and_practice_games_are_not_rated(read):
    results = read("player1,player2,result,ending,practice\na,b,1,abandon,no\na,b,1,Void,\na,b,1,,yes\n")
    assert (results.games, results.unfinished) == (1, 2)
