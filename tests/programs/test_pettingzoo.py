"""PettingZoo's games and policies, against the library's own loop."""

import importlib
import json
import venv
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arena.games.picture import checked_picture
from arena.games.programs import PettingZoo
from arena.programs.launching import ProgramError
from arena.programs.process import ProgramProcess
from arena.programs.session import ask, is_same_reply
from arena.programs.setup import ProgramSettings, described, find_launch
from arena_client.libraries.pettingzoo import Adapter, decoded
from tests import needs

needs.package("pettingzoo")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
SEED = 2**52 + 5


def launch_of(variant):
    return find_launch(PettingZoo(variant), ProgramSettings(), Path(__file__).parent)


@contextmanager
def started(variant, players=None, **settings):
    """Gives the first reply, and a function that sends actions."""
    with closing(ProgramProcess(launch_of(variant), print)) as process:

        def send(**message):
            return json.loads(ask(process, message, 60))

        first = send(type="start", seed=SEED, players=players, settings=settings)
        yield first, lambda actions: send(type="act", actions=actions)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = tuple(ours.values()), tuple(theirs.values())
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def play_beside(env, reply, act, seed=SEED):
    """Plays the same random actions in the library's AEC loop, and compares every view and the points."""
    dice, sealed = Random(1), {}
    env.reset(seed=seed)
    points = dict.fromkeys(env.possible_agents, 0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        points[agent] += reward
        if terminated or truncated:
            env.step(None)
            continue
        turn = reply["turns"][side := str(env.possible_agents.index(agent))]
        assert_same(decoded(turn["observation"])["observation"], observation)
        sealed[side] = dice.choice(turn["actions"])
        env.step(int(sealed[side]))
        if len(sealed) == len(reply["turns"]):
            reply, sealed = act(sealed), {}
    assert not reply["turns"]
    assert reply["points"] == pytest.approx(list(points.values()))


@pytest.mark.parametrize(
    ("name", "settings", "is_duel"),
    [
        ("connect_four_v3", {}, True),
        ("tictactoe_v3", {}, True),
        ("rps_v2", {"max_cycles": 5}, True),
        ("chess_v6", {"render_mode": "none"}, True),
        ("go_v6", {"board_size": 5}, True),
        ("leduc_holdem_v4", {}, False),
        ("texas_holdem_v4", {"num_players": 4}, False),
        ("texas_holdem_no_limit_v6", {"num_players": 3}, False),
    ],
)
def test_a_classic_game_is_the_librarys_own(name, settings, is_duel):
    module = importlib.import_module(f"pettingzoo.classic.{name}")
    env = module.env(**settings | {"render_mode": None})
    own = {key: value for key, value in settings.items() if key != "num_players"}
    with started(name, settings.get("num_players"), **own) as (first, act):
        assert (first["public"], first["rules"]) == ((True, "bayeselo") if is_duel else (False, "average"))
        assert ("picture" in first) == ("render_mode" not in settings)
        if "picture" in first:
            checked_picture(first["picture"])
        play_beside(env, first, act)


@pytest.mark.parametrize("in_turns", [False, True])
def test_agents_end_early_and_a_masked_action_changes_nothing(in_turns):
    from tests.programs import dwindling

    with started("dwindling", 4, in_turns=in_turns) as (first, act):
        assert (len(first["turns"]), first["public"]) == (1 if in_turns else 4, False)
        assert first["turns"]["0"]["actions"] == ["-1", "2"]
        for bad in "0", "3", "-2", "2.0", "true", "", "[" * 5000:
            assert act(dict.fromkeys(first["turns"], "2") | {"0": bad})["refused"].keys() == {"0"}
        play_beside(dwindling.env(in_turns=True, num_players=4), first, act, SEED % 2**31)


def test_other_spaces_take_json_that_they_contain():
    with started("dwindling", 2, space="mixed") as (first, act):
        default = first["turns"]["1"]["default"]
        good = {"push": [1.5, 2], "keys": [[1, 2], [0, 1]]}
        faults = [{"push": each} for each in ([1, 3], [1], [1, "2"], [1, float("nan")], [[1], 2], None)]
        faults += [{"keys": each} for each in ([[1, 3], [0, 1]], [[1, 2], [0, 0.5]], [[1, 2], [0, 257]], [])]
        for fault in [*faults, {"more": 1}]:
            assert "Dict(" in act({"0": json.dumps(good | fault), "1": default})["refused"]["0"]
        assert act({"0": json.dumps(good), "1": default})["turns"].keys() == {"1"}


def test_frames_decide_nothing():
    replies = []
    for settings in {}, {"shade": 200}, {"shade": "fails"}, {"render_mode": "none"}:
        with started("dwindling", 1, **settings) as (_, act):
            replies.append(act({"0": "2"}))
    assert replies[0]["picture"] != replies[1]["picture"]
    assert ["picture" in reply for reply in replies] == [True, True, False, False]
    stored = json.dumps(replies[0])
    assert all(is_same_reply(json.dumps(reply), stored) for reply in replies)
    assert not is_same_reply(json.dumps(replies[0] | {"points": [9]}), stored)


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (PettingZoo("classic.go_v1"), "no module classic.go_v1.*go_v6"),
        (PettingZoo("json"), "needs a function env"),
        (PettingZoo("dwindling", settings={"rows": 3}), "cannot be made with.*rows"),
        (PettingZoo("dwindling", settings={"num_players": 17}), "has 17 agents, and a game may have 16"),
        (PettingZoo("dwindling", 2, {"num_players": 3}), "has 3 agents, and cannot be set to 2"),
        (PettingZoo("dwindling", settings={"space": "graph"}), "Graph space cannot be played"),
        (PettingZoo("dwindling", settings={"render_mode": "human"}), "needs a window"),
    ],
)
def test_a_game_that_cannot_work_is_refused(game, reason):
    with pytest.raises(ProgramError, match=reason):
        described(game, launch_of(game.variant), 60)


def test_a_missing_library_is_refused_with_the_remedy(tmp_path):
    venv.create(tmp_path, symlinks=True)
    game = PettingZoo("connect_four_v3")
    with pytest.raises(ProgramError, match=r"pip install '\.\[pettingzoo\]'"):
        described(game, find_launch(game, ProgramSettings("bin/python"), tmp_path), 60)


@pytest.mark.parametrize(
    "policy",
    [
        lambda observation: observation.argmax(),
        lambda observation, who: np.array([len(who)]),
        lambda observation, greedy=2.0: np.float32(greedy),
        lambda observation, info, agent, actions: actions[info[agent]],
    ],
)
def test_a_policy_is_given_what_it_asks_for(policy):
    array = {"dtype": "int8", "shape": [3], "values": [0, 0, 1]}
    seen = {"agent": "p0", "observation": array, "reward": 0, "info": {"p0": 1}}
    assert Adapter(policy, {}, Path("policy.py"), "pettingzoo:mine").act(seen, ["0", "2"]) == "2"
