"""Kaggle's games and bots, against the library's own `env.run`."""

import importlib
import json
import venv
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arena.games.picture import checked_picture
from arena.games.programs import Kaggle
from arena.leagues.config import parse_leagues
from arena.model import SetupError
from arena.programs.libraries import serving
from arena.programs.process import ProgramProcess
from arena.programs.session import ask
from arena.programs.setup import ProgramSettings, find_launch
from arena_client.libraries import AgentDriver
from tests import needs

needs.package("kaggle_environments")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
SEED = 2**52 + 5


@contextmanager
def started(name, seed=SEED, **settings):
    """Gives the first reply, and a function that sends actions."""
    with closing(ProgramProcess(find_launch(Kaggle(name), ProgramSettings(), Path()), print)) as process:

        def send(**message):
            return json.loads(ask(process, message, 60))

        first = send(type="start", seed=seed, players=None, settings=settings)
        yield first, lambda actions: send(type="act", actions=actions)


def league_of(name, **settings):
    return parse_leagues({"leagues": {"mine": {"game": f"kaggle:{name}", **settings}}})[0]


def some_action(name, seen, dice):
    """One that changes the game, drawn without the global generator, which the rules use."""
    if name == "connectx":
        return dice.choice([column for column in range(7) if not seen["board"][column]])
    if name == "hungry_geese":
        return dice.choice(["NORTH", "EAST", None])
    if name in ("rps", "mab"):
        return dice.randrange(3)
    if name == "halite":
        _, yards, ships = seen["players"][seen["player"]]
        orders = ["NORTH", "EAST", "WEST"] if yards else ["CONVERT"]
        return {ship: dice.choice(orders) for ship in ships} | dict.fromkeys([] if ships else yards, "SPAWN")
    if name == "kore_fleets":
        return {yard: dice.choice(["SPAWN_1", "LAUNCH_2_NS"]) for yard in seen["players"][seen["player"]][1]}
    if name == "planet_wars":
        return [[each[0], 0, 1] for each in seen["planets"][1:] if each[3] == seen["player"] and each[4]]
    if name == "orbit_wars":
        return [[each[0], dice.random() * 6, 2] for each in seen["planets"] if each[1] == seen["player"]]
    return [f"m u_{number} {dice.choice('nesw')}" for number in (1, 2)] if name == "lux_ai_2021" else None


def check_against_env_run(name, monkeypatch):
    monkeypatch.syspath_prepend(Path(serving.__file__).parent)
    library, adapter = map(importlib.import_module, ["kaggle_environments", "kaggle_game"])
    settings, dice, turns = {"episodeSteps": 14}, Random(1), []
    with started(name, **settings) as (reply, act):

        def agent_for(side):
            def agent(seen):
                turns.append(
                    (str(side), json.loads(json.dumps(seen)), action := some_action(name, seen, dice))
                )
                return action

            return agent

        environment = adapter.seeded_environment(library, name, SEED, settings)
        steps = environment.run([*map(agent_for, range(len(reply["sides"])))])
        assert len(steps) > 3
        assert {seat.status for seat in steps[-1]} == {"DONE"}
        while reply["turns"]:
            actions = {}
            for side, turn in reply["turns"].items():
                their_side, seen, action = turns.pop(0)
                turn["observation"].pop("configuration", None)
                assert (side, turn["observation"]) == (their_side, seen)
                written = action if isinstance(action, str) else json.dumps(action)
                actions[side] = turn["default"] if action is None else written
                assert actions[side] in turn.get("actions", actions.values())
            if "picture" in reply:
                checked_picture(reply["picture"])
            reply = act(actions)
    assert (turns, reply["points"]) == ([], [seat.reward for seat in steps[-1]])


@pytest.mark.parametrize("name", ["connectx", "kore_fleets"])
def test_observations_and_points_are_the_librarys(name, monkeypatch):
    check_against_env_run(name, monkeypatch)


@pytest.mark.parametrize(
    "name", ["hungry_geese", "rps", "halite", "planet_wars", "orbit_wars", "mab", "lux_ai_2021", "crawl"]
)
def test_more_games_are_as_in_the_library(name, monkeypatch):
    if name == "lux_ai_2021":
        needs.program("node")
    check_against_env_run(name, monkeypatch)


def check_refusal(name, bad):
    with started(name) as (first, act):
        defaults = {side: turn["default"] for side, turn in first["turns"].items()}
        expected = [act(defaults), act(defaults)]
    with started(name) as (_, act):
        act(defaults)
        assert list(act(defaults | {"1": bad})["refused"]) == ["1"]
        assert act(defaults) == expected[1]


@pytest.mark.parametrize("bad", ["{", "[" * 5000, '{"a": NaN}', '{"0-2": "SPAWN_-99"}'], ids=len)
def test_a_bad_action_is_refused_and_changes_nothing(bad):
    check_refusal("kore_fleets", bad)


def test_an_action_on_which_the_rules_raise_is_refused():
    with started("kore_fleets") as (first, act):
        [yard] = first["turns"]["1"]["observation"]["players"][1][1]
        assert list(act({"0": "{}", "1": json.dumps({yard: "LAUNCH_0_X"})})["refused"]) == ["1"]
        assert act({"0": "{}", "1": "{}"})["turns"]["0"]["observation"]["step"] == 1


@pytest.mark.parametrize(
    ("name", "bad"),
    [("planet_wars", "[[0, 0, 9999]]"), ("orbit_wars", "[[0, 1e999, 1]]"), ("halite", '{"0-2": "UP"}')],
)
def test_more_games_refuse_bad_actions(name, bad):
    check_refusal(name, bad)


def test_more_games_keep_their_secrets():
    with started("mab") as (first, _):
        assert not first["public"]
        assert "thresholds" not in json.dumps(first["turns"])
    with started("orbit_wars") as (first, _):
        seen = first["turns"]["0"]["observation"]
    configuration = {"seed": seen["configuration"]["seed"]}
    guessed = importlib.import_module("kaggle_environments").make("orbit_wars", configuration)
    assert guessed.state[0].observation.angular_velocity != seen["angular_velocity"]


def test_a_league_has_kaggles_clock_unless_it_sets_one():
    league = league_of("connectx", settings={"rows": 5})
    assert (league.timing.clock, league.sides, league.rules) == ("60d2", 2, "bayeselo")
    assert league_of("connectx", clock="10+1").timing.clock == "10+1"


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("connectx", {"settings": {"row": 5}}, "takes no setting row. It has .*rows"),
        ("connectx", {"settings": {"rows": "many"}}, "'many' is not of type 'integer' in rows"),
        ("connectx", {"players": 3}, "is for 2 players, not 3"),
        ("kore_fleets", {"settings": {"randomSeed": 1}}, "takes no setting randomSeed"),
        ("word_association", {}, "cannot be refereed"),
    ],
)
def test_what_cannot_work_is_refused_at_start(name, settings, reason):
    with pytest.raises(SetupError, match=reason):
        league_of(name, **settings)


def test_a_missing_library_is_refused_with_the_remedy(tmp_path):
    venv.create(tmp_path, symlinks=True)
    with pytest.raises(SetupError, match="pip install kaggle-environments"):
        league_of("connectx", python=str(tmp_path / "bin" / "python"))


def driver_of(agent):
    driver = AgentDriver(agent, {}, Path("main.py"))
    clock = {"seconds": 60, "delay": 3}
    driver.start({"game_name": "kaggle:halite", "side": "player 1", "settings": {}, "clock": clock})
    return driver


def test_a_bot_is_called_as_on_kaggle_and_sees_the_turns_of_a_resumed_game():
    calls = []

    def agent(observation, configuration):
        calls.append((observation.step, observation.remainingOverageTime, configuration.size))
        assert ("configuration" not in observation, configuration["actTimeout"]) == (True, 3)
        return {"ship": np.int64(observation.ships[0].cargo)} if observation.step == 1 else None

    driver = driver_of(agent)
    driver.observe({"step": 0, "remainingOverageTime": 60, "configuration": {"size": 5, "actTimeout": 1}})
    driver.learn("{}", {})
    driver.observe({"step": 1, "remainingOverageTime": 60, "ships": [{"cargo": 7}]})
    assert driver.choose(None, 12.5) == '{"ship":7}'
    driver.learn('{"ship":7}', {})
    driver.observe({"step": 2, "remainingOverageTime": 60})
    driver.note_turn({"default": "{}"})
    assert driver.choose(None, 11) == "{}"
    assert calls == [(0, 60, 5), (1, 12.5, 5), (2, 11, 5)]
