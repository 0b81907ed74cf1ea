import csv
import gzip
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import bayeselo
from bayeselo.command import terminal
from tests.bayeselo.simulation import league, pgn

GAMES = league(6, 200)


@pytest.fixture(autouse=True)
def _games(saved):
    saved(pgn(GAMES), "games.pgn")


def report(command, *arguments, **options):
    return json.loads(command(*arguments, "--format", "json", **options).out)


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {}),
        ("--intervals covariance --confidence 0.9", {"intervals": "covariance", "confidence": 0.9}),
        ("--advantage fit --drawelo fit --method mm", {"advantage": "fit", "drawelo": "fit"}),
        ("--advantage -20 --drawelo 0 --prior 5", {"advantage": -20, "drawelo": 0, "prior": 5}),
        ("--offset 2000 --anchor p1 --anchor p2", {"offset": 2000, "anchors": ["p1", "p2"]}),
    ],
)
def test_json_holds_what_the_library_gives(flags, settings, command):
    ratings, printed = bayeselo.rate(GAMES, **settings), report(command, "games.pgn", *flags.split())
    assert (printed["advantage"], printed["drawelo"]) == pytest.approx(
        (ratings.advantage, ratings.drawelo), abs=0.01
    )
    for row, player in zip(printed["players"], ratings, strict=True):
        expected = {field: getattr(player, field) for field in row if field != "rank"}
        assert row == pytest.approx(expected | {"rank": row["rank"]}, abs=0.01)


def test_files_of_both_kinds_and_standard_input_are_pooled(command, saved):
    saved("white,black,result\n" + "".join(",".join(game) + "\n" for game in GAMES[:50]), "a.csv")
    saved(gzip.compress(pgn(GAMES[50:100]).encode()), "b.pgn.gz")
    whole = command("games.pgn").out
    assert command("a.csv", "b.pgn.gz", "-", stdin=pgn(GAMES[100:]).encode()).out == whole
    assert command(stdin=gzip.compress(pgn(GAMES).encode())).out == whole


def test_a_minimum_hides_players_and_changes_no_rating(command, saved):
    saved(pgn([("guest", "p0", "1-0")]), "guest.pgn")
    everyone, regulars = (
        report(command, "games.pgn", "guest.pgn", "--min-games", n)["players"] for n in (1, 2)
    )
    assert [row["elo"] for row in regulars] == [row["elo"] for row in everyone if row["name"] != "guest"]
    assert [row["rank"] for row in regulars] == [1, 2, 3, 4, 5, 6]


def test_superiority_in_each_format(command):
    ratings = bayeselo.rate(GAMES)
    first, second = (player.name for player in ratings.players[:2])
    chance = pytest.approx(ratings.superiority(first, second), abs=1e-6)
    arguments = "games.pgn", "--los", "--top", 2
    assert report(command, *arguments)["los"][first] == {second: chance}
    assert (
        float(next(csv.DictReader(io.StringIO(command(*arguments, "--format", "csv").out)))[f"los {second}"])
        == chance
    )
    assert command(*arguments).out.splitlines()[-2].split() == [first, str(int(100 * chance.expected))]


@pytest.mark.parametrize(
    ("games", "note"),
    [
        (league(6, 200, drawelo=0), "no game was drawn, so drawelo is 0"),
        (league(6, 200, drawelo=300), "use --drawelo auto"),
        ([*GAMES, ("x", "y", "1-0")], "2 groups that never met"),
        ([*GAMES, ("x", "y", "*")], "skipped 1 unfinished game"),
        ([*GAMES, ("p0", "p0", "1-0")], "same name on both sides"),
        ([*GAMES, ("P0", "p1", "1-0")], "'p0' and 'P0'"),
    ],
)
def test_notes(games, note, command):
    run = command(stdin=pgn(games).encode())
    assert run.status == 0
    assert [note in line for line in run.err.splitlines()] == [True]


def test_no_note_when_the_model_fits(command):
    assert command("games.pgn").err == ""
    for drawelo in ("0.01", "fit", "auto"):
        assert command("--drawelo", drawelo, stdin=pgn(league(6, 200, drawelo=0)).encode()).err == ""


def test_groups_get_a_table_each(command):
    lines = command("games.pgn", "-", stdin=pgn([("x", "y", "1-0")]).encode()).out.splitlines()
    assert (lines[0], lines[9], lines[11].split()[:2]) == ("Group 0", "Group 1", ["1", "x"])


def test_a_fit_that_stops_short_fails(command):
    run = command("games.pgn", "--method", "mm", "--max-iterations", 1, "--format", "json")
    assert (run.status, json.loads(run.out)["converged"]) == (1, False)
    assert "did not converge" in run.err


@pytest.mark.parametrize("style", ["table", "csv", "json"])
def test_a_file_of_unfinished_games_gives_an_empty_report(style, command):
    run = command("--format", style, "--los", stdin=pgn([("x", "y", "*")]).encode())
    assert (run.status, run.err) == (0, "bayeselo: skipped 1 unfinished game\n")
    assert "elo" in run.out.lower()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.pgn", "missing.pgn: No such file"),
        ("-", "no games"),
        ("games.pgn --drawelo lots", "a number or 'fit'"),
        ("games.pgn --confidence 95", "such as 0.95"),
        ("games.pgn --anchor p11", "did you mean 'p1'"),
        ("games.pgn --min-games 999", "lower --min-games"),
        ("games.pgn --plot out.txt", ".png, .svg or .pdf"),
        ("games.pgn --encoding klingon", "not an encoding"),
        ("games.pgn --encoding utf-32", "games.pgn: "),
        ("games.pgn --script", "from the script"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, command):
    run = command(*arguments.split())
    assert run.status
    assert (run.out, [cause in line for line in run.err.splitlines()]) == ("", [True])


def test_names_stay_text(command, tmp_path):
    names = ["=cmd()", "@x", r"$\bad$ <b>", "\x1b[2Jclear"]
    games = pgn([(name, "plain", "1-0") for name in names]).encode()
    rows = csv.DictReader(io.StringIO(command("--format", "csv", stdin=games).out))
    assert {row["name"] for row in rows} == {"'=cmd()", "'@x", names[2], r"\x1b[2Jclear", "plain"}
    assert {row["name"] for row in report(command, stdin=games)["players"]} == {*names, "plain"}
    assert "\x1b" not in command("--los", "--plot", "plot.svg", stdin=games).out
    assert {*names[:3], r"\x1b[2Jclear"} <= set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def test_a_png_of_a_large_pool(command, tmp_path):
    assert command("--plot", "plot.png", stdin=pgn(league(250, 2000)).encode()).status == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_progress_shows_only_on_a_terminal(command, monkeypatch):
    monkeypatch.setattr(terminal, "_PROGRESS_SECONDS", 0)
    assert command("games.pgn").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shown = command("games.pgn").err
    assert "Reading games.pgn: 100%" in shown
    assert shown.endswith("\r\x1b[K")


def test_a_small_file_imports_neither_scipy_nor_arena(tmp_path):
    arguments = [sys.executable, "-X", "importtime", "-m", "bayeselo", tmp_path / "games.pgn"]
    run = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in run.stderr.splitlines()}
    assert run.stdout.startswith("Rank Name")
    assert imported & {"numpy", "scipy", "matplotlib", "arena"} == {"numpy"}


@pytest.mark.parametrize("other", ["O\u2019Neil", "O'Neil.", "\uff2f'Neil"])
def test_names_that_look_alike_are_not_split_in_silence(other, command):
    done = command(stdin=f"white,black,result\nO'Neil,Bo,1-0\n{other},Bo,0-1\n".encode())
    assert f'rated as two players: "O\'Neil" and {other!r}' in done.err


def test_each_bad_row_gets_a_line(command, saved):
    run = command(str(saved("p1,p2,winner\nAda,Bo,Adda\nAda,Bo,Boo\n")))
    assert ["is meant" in line for line in run.err.splitlines()] == [True, True]


def test_a_winner_column_does_not_rate_a_forfeit(saved):
    with pytest.warns(UserWarning, match="not played"):
        assert bayeselo.read(saved("white,black,result,winner\nAda,Bo,+/-,Ada\n")).unfinished == 1
