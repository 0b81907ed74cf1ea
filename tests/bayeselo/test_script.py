"""`--script`. In original/, output.txt and lists.txt are what BayesElo 0057 wrote for the two scripts."""

import re
from pathlib import Path

import pytest

ORIGINAL = Path(__file__).parent / "original"
RATED = "readpgn games.pgn\nelo\nmm\n"
NUMBER = re.compile(r" +(-?\d+)\b")


@pytest.fixture
def script(command, saved):
    saved((ORIGINAL / "games.pgn").read_bytes(), "games.pgn")
    return lambda text: command("--script", stdin=text.encode())


@pytest.mark.parametrize(
    ("commands", "target", "expected"),
    [("script.txt", "out.txt", "output.txt"), ("lists-script.txt", "lists.txt", "lists.txt")],
)
def test_the_output_is_the_original_programs(commands, target, expected, script, saved):
    written = saved("left from an earlier run\n", target)
    saved((ORIGINAL / "names.txt").read_bytes(), "names.txt")
    assert script((ORIGINAL / commands).read_text()).status == 0
    ours, theirs = written.read_text(), (ORIGINAL / expected).read_text()

    def layout(text):
        return NUMBER.sub(lambda number: "#".rjust(len(number[0])), text)

    assert layout(ours) == layout(theirs)
    # The original stops a little short of the maximum, which now and then tips a rounding.
    differences = [int(a) - int(b) for a, b in zip(NUMBER.findall(ours), NUMBER.findall(theirs), strict=True)]
    assert set(differences) <= {-1, 0, 1}
    assert differences.count(0) > 0.95 * len(differences)


def test_the_usual_recipe_is_the_plain_command(script, command):
    assert script(RATED + "exactdist ; slow\r\n\r\nratings\nx\nx\nnot read\n").out == command("games.pgn").out


def test_settings_are_echoed_and_fitted_values_stay_in_force(script):
    run = script(RATED + "advantage\nprior 3\nmm 0 1\ndrawelo\nmm\ndrawelo\nx\nelo\ndrawelo\n")
    advantage, prior, fitted, kept, fresh = run.out.split()
    assert (advantage, prior, fresh) == ("32.8", "3", "97.3")
    assert fitted == kept != fresh


def test_games_given_one_by_one(script, command):
    run = script(
        "readpgn games.pgn\nreset\naddplayer Ada L\naddplayer Bo\naddresult 0 1 2\naddresult 1 0 1\n"
        "elo\nmm\nexactdist\nratings\n"
    )
    assert run.out == command(stdin=b"Ada L,Bo,1-0\nBo,Ada L,1/2-1/2\n").out


def test_an_unknown_command_is_named_and_the_rest_still_runs(script, tmp_path):
    run = script(RATED + "jointdist\n! touch made\nratings\n")
    assert run.status == 1
    assert run.err == "bayeselo: line 4: unknown command 'jointdist'\nbayeselo: line 5: unknown command '!'\n"
    assert run.out.startswith("Rank Name")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("readpgn missing.pgn", "line 1: readpgn: missing.pgn: No such file"),
        ("elo\nmm", "line 2: mm: there are no games"),
        ("readpgn games.pgn\nelo\nratings", "run mm first"),
        ("elo\ndrawelo many", "'many' is not a number"),
        ("addresult 0 1 2", "two players' numbers"),
        (RATED + "offset 2000 Nobody", "no player is named 'Nobody'"),
        (RATED + "ratings ten", "whole numbers"),
        (RATED + "ratings >no/such/folder", "No such file"),
    ],
)
def test_a_fault_ends_the_script_with_one_line(text, cause, script):
    run = script(text + "\necho went on\n")
    assert (run.status, run.out) == (1, "")
    assert [cause in line for line in run.err.splitlines()] == [True]


def test_lines_may_end_in_carriage_returns(command):
    assert command("--script", stdin=b"echo a\recho b\r").out == "a\nb\n"


def test_a_script_without_the_flag_gets_a_hint(command):
    ran = command(stdin=f"prompt off\n{RATED}".encode())
    assert (ran.status, "--script" in ran.err) == (1, True)
