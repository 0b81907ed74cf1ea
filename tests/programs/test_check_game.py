"""`arena check-game`, and who may name a program."""

import subprocess

import pytest
from click.testing import CliRunner

from arena.cli.games import check_game, new_game
from arena.leagues.config import league_of_game, needs_operator, parse_leagues
from arena.local import game_check
from arena.local.check import referee_check
from arena.local.terms import league_for
from arena.model import SetupError
from tests import needs
from tests.programs.kit import EXAMPLES, FAULTY, game_of


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(game_check, "_CLOCK_TICK", 0)


def check(game, *options):
    result = CliRunner().invoke(check_game, [game, "--games", "2", *options], catch_exceptions=False)
    return result.exit_code, result.output


def test_the_starter_and_the_examples_pass(tmp_path):
    assert CliRunner().invoke(new_game, ["mine"]).exit_code == 0
    assert "is there already" in str(CliRunner().invoke(new_game, ["mine"]).exception)
    subprocess.run([needs.program("cc"), "-Wall", "-Werror", "-o", "nim", EXAMPLES / "nim.c"], check=True)
    for game in game_of("mine.py"), game_of(EXAMPLES / "sealed_bids.py"), "exec:./nim":
        status, said = check(game)
        assert (status, "Warning" in said) == (0, False), said
    for file in tmp_path / "mine.py", EXAMPLES / "sealed_bids.py", EXAMPLES / "nim.c":
        assert len(file.read_text().splitlines()) < 100


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("die", 1, "failed at step 1"),
        ("differ", 1, "another reply at the start"),
        ("refuse_default", 1, "refused 'pass' at step 1"),
        ("refuse_late", 1, "changes its game when it refuses"),
        ("frail", 0, "Reply with `refused` instead"),
        ("picture", 0, "the picture is not valid"),
    ],
)
def test_it_says_what_is_wrong(tmp_path, fault, status, words):
    (tmp_path / "fault").write_text(fault)
    code, said = check(game_of(FAULTY), "--games", "4")
    assert (code, words in said) == (status, True), said


def test_it_checks_a_class_too():
    assert check("rbc", "--set", "players=3")[0] == 1
    assert check("trails", "--set", "players=2")[0] == 0


def test_a_league_whose_program_cannot_work_is_refused(tmp_path):
    (tmp_path / "fault").write_text("differ")
    with pytest.raises(SetupError, match="could not be resumed"):
        parse_leagues({"leagues": {"mine": {"game": game_of(FAULTY)}}})


@pytest.mark.parametrize(
    ("table", "is_needed"),
    [
        ({"game": "chess"}, False),
        ({"game": "kaggle:connectx", "players": 2, "settings": {}, "python": ""}, False),
        ({"game": "textarena:Wordle-v0"}, False),
        ({"game": "pettingzoo:pettingzoo.classic.connect_four_v3"}, False),
        ({"game": "EXEC:true"}, True),
        ({"game": "kaggle:../mine"}, True),
        ({"game": "kaggle:connectx", "python": "mine"}, True),
        ({"game": "kaggle:connectx", "settings": {"rows": 5}}, True),
        ({"game": "pettingzoo:mine"}, True),
        ({"game": "pettingzoo:pettingzoo_mine.game"}, True),
        ({"game": "pettingzoo:pettingzoo.__main__"}, True),
    ],
)
def test_only_the_operator_chooses_what_is_run(table, is_needed):
    assert needs_operator(table) == is_needed


def test_no_command_is_run_on_the_word_of_a_bot_or_a_server(tmp_path):
    with pytest.raises(SetupError, match="Name it with --game"):
        league_for({}, {"A": "exec:touch ran"}, for_play=True)
    with pytest.raises(SetupError, match="a program on its server"):
        referee_check("exec:touch ran")
    assert not (tmp_path / "ran").exists()


def test_a_league_of_the_command_line_is_named_after_its_game():
    games = "chess", "exec:./missing", "pettingzoo:missing.four_v3"
    assert [league_of_game(game, {})[0].name for game in games] == ["chess", "game", "four_v3"]
