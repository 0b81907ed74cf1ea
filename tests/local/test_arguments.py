"""Bots with arguments in local play, and the steps of local games."""

import json
import shutil
from pathlib import Path

import pytest

from arena.local.contestant import BotSpec
from arena.local.tournament.entries import EntryReader, listed_bots
from arena.model import SetupError
from arena_client.submissions.rules import DEFAULT_LIMITS
from tests import needs
from tests.local.commands import SHORT, arena, journal_games
from tests.local.test_tournament import play, write  # noqa: F401 (a fixture)

AGENT = """
import json, pathlib
from arena_client import Bot

class Opener(Bot):
    game = "chess"

    def __init__(self, checkpoint: pathlib.Path, log=""):
        self.opening, self.log = checkpoint.read_text().split(), log

    def act(self, observation, actions):
        action = next((move for move in self.opening if move in actions), min(actions))
        if self.log:
            with open(self.log, "a") as log:
                print(json.dumps([observation, actions, action]), file=log)
        return action
"""
FILES = {"bot/main.py": AGENT, "bot/other.py": "", "bot/e.pt": "e2e4", "runs/d.pt": "d2d4"}


def first_moves(folder):
    return {game["names"][0]: game["actions"][0][1] for game in journal_games(folder)}


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["a.py f=runs/s_1.pt t=0", "a.py f=runs/s_2.pt t=0", "b.py t=1"], ["a-s_1", "a-s_2", "b"]),
        (["a.py f=one/last.pt", "a.py f=two/last.pt"], ["a-one", "a-two"]),
        (["a.py", "a.py depth=3 c=0.5", "a.py mode=fast"], ["a", "a-depth3-c0.5", "a-fast"]),
        (["exec:run f=one/m.pt", "exec:run f=two/m.pt"], ["run-m-pt-one", "run-m-pt-two"]),
        ([f"{'a' * 50}.py n={n}" for n in (1, 2)], [f"{'a' * 37}-n{n}" for n in (1, 2)]),
    ],
)
def test_default_names_show_the_arguments_that_differ(sources, names):
    assert [each.name for each in EntryReader(DEFAULT_LIMITS, Path("out"), False).read(sources)] == names


def test_a_name_in_a_match_shows_the_arguments():
    assert BotSpec("A", "bots/agent.py file=runs/a.pt depth=3").name == "A-agent-runs-a-depth3"


def test_a_text_file_lists_bots(tmp_path):
    (listing := tmp_path / "entries.txt").write_text("# Checkpoints\na.py n=1\n\n  a.py n=2\n")
    assert listed_bots(["b.py", str(listing)]) == ["b.py", "a.py n=1", "a.py n=2"]


@pytest.mark.parametrize("bot", ["bot/main.py", "bot"])
def test_checkpoints_enter_a_tournament_and_must_not_change(play, tmp_path, bot):  # noqa: F811
    write(tmp_path, FILES)
    sources, name = [f"{bot} checkpoint={each}" for each in ("bot/e.pt", "runs/d.pt")], Path(bot).stem
    play(*sources)
    assert first_moves(tmp_path / "out") == {f"{name}-bot-e": "e2e4", f"{name}-runs-d": "d2d4"}
    with pytest.raises(SetupError, match=r"Cannot resume.*log=x"):
        play(*(f"{each} log=x" for each in sources))
    write(tmp_path, {"runs/d.pt": "c2c4"})
    with pytest.raises(SetupError, match=r"d\.pt has changed"):
        play(*sources)


def test_arguments_reach_a_bot_in_the_sandbox(play, tmp_path):  # noqa: F811
    needs.program("bwrap")
    write(tmp_path, FILES | {"bot/d.pt": "d2d4"})
    play("bot checkpoint=e.pt", "bot checkpoint=d.pt", sandbox=True)
    assert first_moves(tmp_path / "out") == {"bot-e": "e2e4", "bot-d": "d2d4"}


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("chekpoint=runs/d.pt", "Opener has no argument chekpoint"),
        ("checkpoint=absent.pt", "cannot be made with these arguments: FileNotFoundError.*absent.pt"),
        ("checkpoint='runs", "no closing quotation"),
    ],
)
def test_a_wrong_argument_stops_a_tournament_before_any_game(play, tmp_path, argument, complaint):  # noqa: F811
    write(tmp_path, FILES)
    with pytest.raises(SetupError, match=complaint):
        play("bot/main.py checkpoint=bot/e.pt", f"bot/main.py {argument}")
    assert not (tmp_path / "out").exists()


def test_a_match_with_an_archive_gives_the_steps_that_its_bot_was_sent(tmp_path):
    write(tmp_path, FILES)
    shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "bot")
    bots = f"packed.tar.gz checkpoint=runs/d.pt log={tmp_path / 'heard'}", "bot checkpoint=e.pt"
    arena(tmp_path, "match", *bots, *SHORT, "--games", "2", "--parallel", "1")
    lines = [json.loads(line) for line in arena(tmp_path, "steps")[0].splitlines()]
    own = [
        [each["observation"], each["actions"], each["action"]] for each in lines if each["player"][0] == "A"
    ]
    assert own == [json.loads(line) for line in (tmp_path / "heard").read_text().splitlines()]
    assert [each["action"] for each in lines if each["step"] == 0] == ["d2d4", "e2e4"]
    assert {(each["points"], each["place"], each["by_referee"]) for each in lines} == {(0.5, 1, False)}
