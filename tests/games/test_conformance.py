"""The conformance check passes the real games, and catches each way of breaking one."""

import itertools
from dataclasses import dataclass

import pytest

from arena.games import Ending, IllegalAction, IllegalActions, Prompt, Side
from arena.games.chess import Chess
from arena.games.conformance import ConformanceError, check_game
from arena.games.rbc import ReconBlindChess
from arena.leagues.config import parse_leagues, read_leagues
from arena.local.terms import league_for
from arena.model import SetupError
from tests.games.own_game import EXAMPLE, expose_example
from tests.games.tiny import Bidding, HighCard, Rolls, SealedBids, Solo


@pytest.mark.parametrize(
    "game", [ReconBlindChess(turn_limit=40), Chess(), Chess(chess960=True)], ids=["rbc", "chess", "chess960"]
)
def test_our_games_conform(game):
    check_game(game, games=2)


def test_chess_conforms_from_a_book(tmp_path):
    (tmp_path / "book.pgn").write_text('[FEN "4k3/8/8/8/8/8/4P3/4K3 b - - 0 9"]\n9... Kd7 10. e4 *')
    check_game(Chess(str(tmp_path / "book.pgn")), games=3)


def test_the_example_conforms(tmp_path, monkeypatch):
    expose_example(tmp_path, monkeypatch)
    [league] = read_leagues(EXAMPLE / "arena.toml")
    assert league.game.goal == 50
    check_game(league.game, games=5)


class Picking:
    """Sides take letters in turn until there are none."""

    def __init__(self):
        self.taken = []

    @property
    def to_act(self):
        return Side(len(self.taken) % 2)

    @property
    def ending(self):
        return Ending("all_taken") if len(self.taken) == 4 else None

    def prompt(self):
        return Prompt(self.observation(), [letter for letter in "abcd" if letter not in self.taken])

    def observation(self):
        return {"taken": [*self.taken]}

    def apply(self, action):
        if action not in self.prompt().actions:
            self.refuse(action)
        self.taken.append(action)
        return self.result()

    def refuse(self, action):
        raise IllegalAction("no")

    def result(self):
        return {}

    def render(self):
        return f"{len(self.taken)} taken"


def picking(game_has=(), **state_has):
    state = type("State", (Picking,), state_has)
    members = {
        "title": "Picking",
        "side_names": ("odd", "even"),
        "perfect_information": True,
        "advantage": 0.0,
        "drawelo": 100.0,
        "house_bots": {},
        "new_state": lambda _: state(),
        **dict(game_has),
    }
    return dataclass(frozen=True)(type("Game", (), members))()


def spoil_and_refuse(state, _):
    state.taken.reverse()
    raise IllegalAction("no")


def remember_and_refuse(state, _):
    state.was_refused = True
    raise IllegalAction("no")


def refuse_rubbish_only(state, action):
    if action not in state.taken:
        raise IllegalAction("no")


def ends_with(ending):
    return property(lambda state: ending if state.taken else None)


def twisted(game, state_class, *arguments, **state_has):
    state = type("State", (state_class,), state_has)
    return type("Game", (type(game),), {"new_state": lambda _: state(*arguments)})()


def bidding(**state_has):
    return twisted(SealedBids(), Bidding, 3, 3, **state_has)


def refuse_all(state, _):
    raise IllegalActions(dict.fromkeys(state.acting, "no"))


def fine_and_refuse(state, reasons):
    state.coins[0] -= 1
    raise IllegalActions(reasons)


@pytest.mark.parametrize(
    "game", [picking(), SealedBids(1), SealedBids(2), SealedBids(16), Solo(), HighCard()], ids=repr
)
def test_an_unbroken_game_conforms(game):
    check_game(game, games=5)


def test_points_decide_a_game_that_never_ends():
    endless = picking(ending=None, prompt=lambda _: Prompt({}, ["a"]), points=lambda _: [1, 2])
    check_game(endless, games=1, max_actions=50)


TICKS = itertools.count()
BROKEN = [
    ("did not end within 50", picking(ending=None, prompt=lambda _: Prompt({}, ["a"]))),
    ("no action is on offer", picking(ending=None)),
    ("over before it starts", picking(ending=Ending("early"))),
    ("does not replay to the same state.*result", picking(result=lambda _: {"luck": next(TICKS)})),
    ("an illegal action changed the state: observation", picking(refuse=spoil_and_refuse)),
    ("left a trace", picking(refuse=remember_and_refuse, result=lambda state: {"n": len(vars(state))})),
    ("'' was accepted", picking(refuse=lambda *_: None)),
    ("'[a-d]' was accepted", picking(refuse=refuse_rubbish_only)),
    ("KeyError.* in place of IllegalAction", picking(refuse=lambda _, action: {}[action])),
    ("an observation is not JSON", picking(observation=lambda _: {"board": object()})),
    ("a result must be a dict, not NoneType", picking(result=lambda _: None)),
    ("changed after it was returned", picking(observation=lambda state: {"taken": state.taken})),
    ("different strings", picking(prompt=lambda _: Prompt({}, [1, 2]))),
    ("different strings", picking(prompt=lambda _: Prompt({}, ["a", "a"]))),
    ("to_act must be a Side", picking(to_act=0)),
    ("points for 3 sides, and the game has 2", picking(ending=ends_with(Ending("won", Side(2))))),
    ("a reason of the game's own", picking(ending=ends_with(Ending("aborted")))),
    ("a finite number for each of the 2 sides", picking(points=lambda _: [1])),
    ("the picture is not valid", picking(picture=lambda _: {"shapes": object()})),
    ("needs a default", picking(prompt=lambda _: Prompt({}))),
    ("longer than the limit", picking(prompt=lambda _: Prompt({}, ["a" * 70_000]))),
    ("players is 3, but side_names has 2", picking({"players": 3})),
    ("needs_seed must be False", picking(needs_seed=True, chance=lambda _: {}, deal=lambda *_: None)),
    ("a default was refused", bidding(prompt_for=lambda *_: Prompt({}, default="none"))),
    ("no side is to act", bidding(acting=())),
    ("names a side twice", bidding(acting=(Side(0), Side(0)))),
    ("each of acting must be a Side from 0 to 2", bidding(acting=(Side(0), Side(3)))),
    ("must raise IllegalActions", bidding(refuse=lambda *_: Picking().refuse(""))),
    (r"sides \[0, 1, 2\] were refused", bidding(refuse=refuse_all)),
    ("an illegal action changed the state", bidding(refuse=fine_and_refuse)),
    ("ValueError.* in place of IllegalAction", bidding(refuse=lambda *_: None)),
    ("must return each side's result", bidding(step=lambda *_: None)),
    ("does not replay", twisted(Solo(), Rolls, deal=lambda state, _: Rolls.deal(state, str(next(TICKS))))),
    ("add up to 1", picking(chance=lambda _: {"heads": 0.5}, deal=lambda *_: None)),
    (r"chance\(\) and deal\(\)", picking({"opening": lambda *_: ["a"]})),
    ("ZeroDivisionError.*file of game 0", picking({"file_suffix": ".x", "write_file": lambda *_: 1 / 0})),
    ("side_names", picking({"side_names": ("same", "same")})),
]


@pytest.mark.parametrize(("account", "game"), BROKEN, ids=[account for account, _ in BROKEN])
def test_a_broken_game_fails(account, game):
    with pytest.raises(ConformanceError, match=account):
        check_game(game, max_actions=50)


def install(game, monkeypatch):
    monkeypatch.setattr("arena.leagues.config.game_class", lambda _: type(game))


@pytest.mark.parametrize(
    "game",
    [
        picking({"side_names": ()}),
        picking({"side_names": tuple("abcdefghijklmnopq")}),
        picking({"side_names": ("alone",)}),
        picking(to_act=property(lambda state: [*Side, 2][len(state.taken) % 3])),
        picking(to_act=property(lambda state: Side(len(state.taken) % 3))),
    ],
    ids=["no name", "17 names", "one name", "a third acts", "a third Side"],
)
def test_a_game_whose_sides_are_amiss_is_refused_by_the_server_a_match_and_the_check(game, monkeypatch):
    install(game, monkeypatch)
    problem = "((side_names must be|a game has) 1 to 16|to_act must be a Side from 0 to)"
    with pytest.raises(SetupError, match=rf"^leagues\.x: {problem}"):
        parse_leagues({"leagues": {"x": {"game": "chess"}}})
    with pytest.raises(SetupError, match=f"^{problem}"):
        league_for({"game": "chess"}, {"A": None, "B": None})
    with pytest.raises(ConformanceError, match=f"^{problem}"):
        check_game(game)


def test_a_fault_in_one_action_does_not_stop_the_server(monkeypatch):
    install(picking(result=lambda _: 1 / 0), monkeypatch)
    [league] = parse_leagues({"leagues": {"x": {"game": "chess"}}})
    assert league.game.title == "Picking"
