"""The client in games with free-form actions, sealed actions and any number of sides."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from arena_client import Bot, starters
from arena_client.bots.loading import load_bot
from arena_client.driver import IllegalAction, answer_turn, checked_action
from arena_client.play import game as client_game
from arena_client.play.printer import _outcome
from arena_client.programs.uci_game import UciGame
from arena_client.typed.any_game import AnyGameDriver

START = {
    "type": "start",
    "side": "green",
    "side_number": 1,
    "players": [{"name": name} for name in ("ada", "bo", "cy")],
    "clock": {"seconds": 60, "increment": 0, "delay": 1},
    "settings": {},
    "steps": [],
}
TURN = {"type": "turn", "number": 0, "observation": {}, "actions": None, "default": "0", "seconds_left": 60}
RESULT = {"type": "result", "number": 0, "action": "7", "result": {}}
STARTERS = Path(starters.__file__).parent


@pytest.mark.parametrize(("action", "sent"), [({"é": [1]}, '{"é": [1]}'), (2.5, "2.5"), ("a b", "a b")])
def test_a_free_form_action_is_sent_as_json_unless_it_is_text(action, sent):
    assert checked_action(action, None) == sent


@pytest.mark.parametrize("action", [None, {1}, float("nan"), "\ud800", "é" * 40_000], ids=range(5))
def test_an_action_that_cannot_be_sent_is_illegal(action):
    with pytest.raises(IllegalAction):
        checked_action(action, None)


def test_a_bot_learns_the_lineup_the_refusal_and_the_places():
    class Bidder(Bot):
        def act(self, observation, actions):
            return [actions, self.default, self.refused]

    driver = AnyGameDriver(bot := Bidder())
    driver.start(START)
    assert (bot.players, bot.side_number, bot.opponent, bot.delay) == (["ada", "bo", "cy"], 1, "", 1)
    assert json.loads(answer_turn(driver, TURN | {"refused": "No."})) == [None, "0", "No."]
    assert json.loads(answer_turn(driver, TURN)) == [None, "0", None]
    driver.end({"score": 1, "reason": "sold", "points": [1, 4, 1], "places": [2, 1, 2]})
    assert (bot.points, bot.places) == ([1, 4, 1], [2, 1, 2])


def test_a_bot_keeps_its_own_use_of_those_names():
    class Older(Bot):
        def start(self):
            self.default = "mine"

        def points(self):
            return self.default

        def act(self, observation, actions):
            return self.points()

    driver = AnyGameDriver(bot := Older())
    driver.start(START)
    assert answer_turn(driver, TURN) == "mine"
    driver.end({"score": 1, "reason": "sold", "points": [1, 4, 1], "places": [2, 1, 2]})
    assert bot.points() == "mine"


@pytest.mark.parametrize(
    "source",
    [
        "arena_client.house.any_game",
        "arena_client.starters.any_game",
        "exec:" + shlex.join([sys.executable, "-S", str(STARTERS / "program.py")]),
    ],
)
def test_the_simplest_bots_play_the_default_where_there_is_no_list(source):
    driver = load_bot(source).new_driver()
    driver.start(START)
    assert answer_turn(driver, TURN) == "0"
    driver.end({"type": "end", "score": 0, "reason": "sold"})


class Wires:
    """A client's game, with what it tells its process and the server."""

    def __init__(self, monkeypatch):
        self.heard, self.sent = [], []
        monkeypatch.setattr(
            client_game.GameProcess, "send", lambda _, text: self.heard.append(json.loads(text))
        )
        self.game = client_game.Game(1, {}, self.sent.append, None)
        self.tell(START)

    def tell(self, *messages):
        for message in messages:
            self.game.receive(message, json.dumps(message))

    def answer(self, action):
        self.game._from_process({"type": "act", "number": 0, "action": action})


def test_a_refused_action_is_chosen_again_once_and_never_sent_again(monkeypatch):
    wires, again = Wires(monkeypatch), TURN | {"refused": "Bid a number."}
    wires.tell(TURN)
    wires.answer("seven")
    wires.tell(again, START, again)  # The connection is lost while the bot thinks again.
    wires.answer("7")
    wires.tell(START, RESULT)  # And again, once the action is sealed.
    assert wires.heard == [START, TURN, again, RESULT]
    assert [message["action"] for message in wires.sent] == ["seven", "7"]


def test_a_new_process_hears_the_result_of_an_action_that_the_last_one_sealed(monkeypatch):
    wires, later = Wires(monkeypatch), [RESULT | {"observation": {}}, TURN | {"number": 1}]
    wires.tell(*later)
    assert wires.heard == [START, *later]


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ({"points": [1, 2.5, 9], "places": [3, 2, 1]}, "place 2 of 3 as green, with 2.5 points"),
        ({"points": [1, 1, 9], "places": [2, 2, 1]}, "shared place 2 of 3 as green, with 1 point"),
        ({"points": None, "places": None, "out": True}, "went out as green, with a score of 0.50"),
        ({"score": None}, "no result as green"),
    ],
)
def test_a_result_among_three_is_a_place(end, words):
    assert _outcome(START, {"score": 0.5} | end) == words


def test_an_engine_is_told_of_a_delay_as_time_in_hand_and_an_increment():
    game = UciGame({"side": "white", "clock": {"seconds": 0, "increment": 0, "delay": 2}}, {})
    assert game.request(0, 0).commands[1] == "go wtime 1800 btime 2000 winc 2000 binc 2000"
    assert game.seconds_to_answer(0) == 2
