"""`Bot`, `ChessBot`, their house bots and the starters, each against the server's own rules."""

import random
import shlex
import sys

import chess
import pytest

from arena.games.chess import Chess
from arena.games.rbc import ReconBlindChess
from arena.model import Side
from arena_client import Bot, ChessBot
from arena_client.bots.loading import load_bot
from arena_client.driver import IllegalAction
from arena_client.typed.any_game import AnyGameDriver
from arena_client.typed.chess import ChessDriver
from tests import needs
from tests.client.commands import arena_bot, assert_refused, run

START = {"type": "start", "opponent": {"name": "ada"}, "clock": None, "settings": {}, "steps": []}


@pytest.fixture(autouse=True)
def _scratch_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("my_bot", None)


def play(rules, *bots):
    state = rules.new_state()
    drivers = [load_bot(bot).new_driver() for bot in bots]
    for driver, side in zip(drivers, rules.side_names, strict=True):
        driver.start(START | {"side": side})
    while state.ending is None:
        driver, prompt = drivers[state.to_act], state.prompt()
        driver.observe(prompt.observation)
        action = driver.choose(prompt.actions, None)
        driver.learn(action, state.apply(action))
    for driver in drivers:
        driver.end({"type": "end", "score": 0.5, "reason": state.ending.reason})
    return state.ending


def test_the_greedy_bot_beats_the_random_one():
    random.seed(1)
    bots = ["arena_client.house.any_game", "arena_client.house.chess_greedy"]
    assert [play(Chess(), *bots).winner for _ in range(4)] == [Side.SECOND] * 4


def test_a_chess_bot_gets_the_whole_game_on_a_board_of_its_own():
    class Vandal(ChessBot):
        def move(self, board):
            self.seen = (board.root().fen(), [move.uci() for move in board.move_stack])
            board.clear()
            return chess.Move.from_uci("e1e2")

    driver = ChessDriver(bot := Vandal())
    driver.start(START | {"side": "white", "clock": {"seconds": 10, "increment": 0.1}})
    driver.observe({"start": (fen := "4k3/8/8/8/8/8/8/R3K3 b Q - 0 1"), "moves": ["e8e7"]})
    driver.learn(driver.choose(["e1e2"], 9, 8), {})
    driver.observe({"moves": ["e7e6"]})
    with pytest.raises(IllegalAction, match="e1e2, which is not legal"):
        driver.choose(["e2e3"], 7, 6)
    assert bot.seen == (fen, ["e8e7", "e1e2", "e7e6"])
    assert (bot.color, bot.seconds_left, bot.opponent_seconds_left, bot.increment) == (True, 7, 6, 0.1)


def test_a_bot_must_return_one_of_the_strings():
    class Counter(Bot):
        def act(self, observation, actions):
            actions.append(3)
            return 3

    with pytest.raises(IllegalAction, match="3 is not among the strings"):
        AnyGameDriver(Counter()).choose(["3"], None)


@pytest.mark.parametrize(
    ("arguments", "game"),
    [
        ([], "rbc"),
        (["--game", "Chess"], "chess"),
        (["--game", "any"], None),
        (["--game", "connect_four"], "openspiel:connect_four"),
        (["--game", "not_installed"], None),
        (["--game", "exec:python game.py"], "exec"),
        (["my_bot", "--game", 'own:"quoted"'], 'own:"quoted"'),
        (["--language", "python"], None),
        (["my bots/mine.js"], None),
        (["mine.mjs", "--language", "javascript"], None),
    ],
)
def test_a_starter_plays_as_the_advice_names_it(arguments, game):
    if "js" in "".join(arguments):
        needs.program("node")
    advice = shlex.split(arena_bot("new", *arguments).output.splitlines()[-1])
    assert advice[:2] == ["arena-bot", "connect"]
    assert load_bot(advice[2]).game == game
    random.seed(1)
    rules = Chess() if game == "chess" else ReconBlindChess(turn_limit=10)
    assert play(rules, advice[2], "arena_client.house.any_game").is_result


def test_new_asks_the_server_for_a_leagues_game(server, name):
    advice = arena_bot("new", "--league", "rapid", "--server", server.url).output.splitlines()[-1]
    assert advice.endswith(f"my_bot.py --server {server.url} --username NAME --league rapid --ranked")
    assert load_bot("my_bot.py").game == "chess"
    assert_refused(arena_bot("new", "b.py", "--league", "rapid"), "needs --server")
    assert_refused(arena_bot("new", "b.py", "--league", "club", "--server", server.url), "no league club")
    assert_refused(arena_bot("new", "b.py", "--league", "rapid", "--game", "rbc"), "not both")
    run("login", server.url, name)
    assert f"--username {name} --league rbc" in arena_bot("new", "b.py", "--league", "rbc").output


def test_new_overwrites_nothing_and_refuses_names_that_would_not_load(tmp_path):
    (tmp_path / "my_bot.py").write_text("precious")
    assert_refused(arena_bot("new"), "there already")
    assert_refused(arena_bot("new", "chess.py"), "would hide")
    assert_refused(arena_bot("new", "bot.v2.py"), "no other dot")
    assert_refused(arena_bot("new", "bot.rs"), "end in .py")
    assert_refused(arena_bot("new", "my_bot.py/inner.py"), "Cannot write")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]
