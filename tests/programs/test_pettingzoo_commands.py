"""PettingZoo's games and policies, under the real commands."""

import importlib
import re
import shutil
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests import needs
from tests.browser import assert_usable, new_page
from tests.hosted import submit
from tests.local.commands import arena, journal_games, started
from tests.processes import ArenaServer
from tests.programs.resuming import play_through_a_kill

needs.package("pettingzoo")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
# In hold'em it calls or raises, and so never folds.
POLICY = """
import numpy as np

def agent(observation):
    assert observation["action_mask"].dtype == np.int8
    return np.flatnonzero(observation["action_mask"])[0]
"""


@pytest.mark.parametrize(("name", "players"), [("connect_four_v3", 2), ("texas_holdem_v4", 3)])
def test_a_game_is_resumed_to_the_librarys_own_points(tmp_path, launch, name, players):
    league = f'game = "pettingzoo:{name}"\nplayers = {players}'
    game = play_through_a_kill(tmp_path, launch, league, POLICY, players)
    env = importlib.import_module(f"pettingzoo.classic.{name}").env(
        **{"num_players": 3} if players > 2 else {}
    )
    env.reset(seed=int(game["actions"][0]["action"]))
    for played in game["actions"]:
        if played["side"]:
            assert played["side"] == env.agent_selection
            env.step(int(played["action"]))
    assert all(env.terminations.values())
    assert game["points"] == [env.rewards[agent] for agent in env.possible_agents]


def test_the_starter_plays_locally_and_the_frames_outlive_the_game(tmp_path, launch, chromium):
    module = shutil.copy(Path(__file__).with_name("dwindling.py"), tmp_path)
    assert launch("arena-bot", "new", "mine.py", "--game", "pettingzoo:dwindling").wait(60) == 0
    (tmp_path / "arrays.py").write_text(
        "import numpy as np\n"
        "def policy(observation, agent):\n"
        "    return {'push': observation['small'][0] + 1, 'keys': (np.array([1, 2]), np.ones(2, 'int8'))}\n"
    )
    settings = "--set", "players=2", "--set", 'settings={space="mixed"}', "--games", "2"
    arena(tmp_path, "match", "mine.py", "arrays.py", "--game", "pettingzoo:dwindling", *settings)
    folder = tmp_path / "arena-matches" / "match-001"
    assert [game["ending"]["reason"] for game in journal_games(folder)] == ["game_over"] * 2
    Path(module).unlink()
    with started(tmp_path, "view", folder, "--no-browser") as viewer, new_page(chromium) as page:
        page.goto(re.search(r"http://[\d.:]+", viewer.stdout.readline())[0] + "/games/1")
        expect(page.locator(".picture image")).to_have_count(6)
        page.locator(".picture image").first.evaluate("image => image.decode()")


def test_a_person_taps_the_frames_against_a_hosted_policy(tmp_path, chromium):
    needs.program("bwrap")
    config = '[leagues.four]\ngame = "pettingzoo:connect_four_v3"\nbots = "hosted"'
    with ArenaServer(tmp_path, config) as server, new_page(chromium, base_url=server.url) as page:
        server.register("leftmost", "password")
        submit(server, ("leftmost", "password"), POLICY, "four")
        page.request.post("/sign-up", form={"username": "ada", "password": "password"}, max_redirects=0)
        page.goto("/leagues/four/play")
        page.locator("#opponents button", has_text="leftmost").click()
        expect(page.locator("#hint")).to_have_text("Your turn")
        assert_usable(page)
        expect(page.locator(".picture .target")).to_have_count(7)
        # Whoever moves first wins, each in a column of their own.
        for moves in range(3):
            page.locator(".picture .target").last.click()
            expect(page.locator("#moves li").nth(moves)).to_be_attached()
            expect(page.locator("#hint")).to_have_text(re.compile("^You"))
        if not page.locator("#after").is_visible():
            page.locator(".picture .target").last.click()
        expect(page.locator("#hint")).to_have_text(re.compile("^You (won|lost)"))
        game = requests.get(f"{server.url}/api/v1/leagues/four/games/1/file", timeout=30).json()
        assert {played["action"] for played in game["actions"] if played["side"]} == {"0", "6"}
        assert game["reason"] == "game_over"
