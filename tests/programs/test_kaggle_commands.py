"""Kaggle's games on a real server and in a local match, with Kaggle's own viewer in Chromium."""

import json
import re
import venv
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

import arena_client
from tests import needs
from tests.browser import chromium
from tests.local.commands import arena, started
from tests.processes import ArenaServer
from tests.programs.resuming import play_through_a_kill

needs.package("kaggle_environments")
STARTER = Path(arena_client.__file__).with_name("starters").joinpath("kaggle.py").read_text()
# Like many of Kaggle's bots, it sets itself up at the first step.
HALITE_BOT = """
def agent(observation, configuration):
    global size
    if observation.step == 0:
        size = configuration.size
    _, _, ships = observation.players[observation.player]
    return {ship: "NORTH" for ship in ships if observation.step % size < 3}
"""
MARKUP = "<img src=x id=planted>"
REACHING_OUT = """async address => {
  const fails = async attempt => { try { await attempt(); return false } catch { return true } }
  const attempts = [() => document.cookie, () => localStorage.length, () => fetch(address, {mode: "no-cors"}),
    () => Object.assign(new Image(), {src: address + "/static/icon.svg"}).decode()]
  return [origin, ...await Promise.all(attempts.map(fails))]
}"""
SEALED_OFF = ["null", True, True, True, True]


@pytest.mark.parametrize(
    ("name", "source"), [("hungry_geese", STARTER), ("halite", HALITE_BOT)], ids=["geese", "halite"]
)
def test_a_game_of_four_is_resumed_and_verified(name, source, tmp_path, launch):
    league = f'game = "kaggle:{name}"\nsettings = {{ episodeSteps = 8 }}'
    download = play_through_a_kill(tmp_path, launch, league, source, 4)
    assert (download["reason"], len(download["points"]), "out" in download) == ("game_over", 4, False)


def viewer_in(page):
    frame = page.wait_for_selector("iframe.own-viewer").content_frame()
    frame.wait_for_selector("canvas")
    return frame


def test_connectx_is_resumed_and_keeps_its_sealed_off_viewer_without_the_library(tmp_path, launch):
    download = play_through_a_kill(tmp_path, launch, 'game = "kaggle:connectx"', STARTER, 2)
    assert (download["reason"], download["clock"]) == ("game_over", "60d2")
    arena(tmp_path, "backup", "backup", "--data", tmp_path)
    arena(tmp_path, "restore", "backup", "--data", "restored")
    venv.create(tmp_path / "bare", symlinks=True)
    config = f'[leagues.mine]\ngame = "kaggle:connectx"\npython = "{tmp_path}/bare/bin/python"'
    with ArenaServer(tmp_path / "restored", config) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/leagues/mine/games/1#step=last")
        frame = viewer_in(page)
        expect(frame.locator(".status-bar")).to_contain_text(re.compile("Winner: bot|Draw"))
        assert frame.evaluate(REACHING_OUT, server.url) == SEALED_OFF
        assert frame.evaluate("() => { try { return parent.document.title } catch { return null } }") is None
        page.goto(frame.url)
        assert page.evaluate(REACHING_OUT, server.url) == SEALED_OFF
        assert requests.get(f"{server.url}/leagues/mine/viewers/{'0' * 64}", timeout=30).status_code == 404


def test_arena_view_shows_the_viewer_and_names_and_actions_stay_text(tmp_path):
    (tmp_path / "first.py").write_text("def agent(observation):\n    return observation.mark")
    arena(tmp_path, "match", "first.py", "first.py", "--game", "kaggle:connectx", "--games", "1")
    journal = tmp_path / "arena-matches" / "match-001" / "journal.jsonl"
    journal.write_text(journal.read_text().replace("A-first", MARKUP))
    with started(tmp_path, "view", "--no-browser", "--port", "0") as process, chromium() as browser:
        address = re.search(r"http://\S+", process.stdout.readline())[0]
        page = browser.new_page()
        page.goto(f"{address}games/1#step=last")
        frame = viewer_in(page)
        expect(frame.locator(".status-bar")).to_contain_text(MARKUP[1:-1])
        assert frame.locator("#planted").count() == page.locator("#planted").count() == 0
        game = requests.get(f"{address}games/1/views", timeout=30).json()
        game["steps"][1]["actions"]["0"] = json.dumps({MARKUP: [MARKUP]})
        frame.evaluate("addEventListener('message', ({data}) => { window.given ??= data.environment })")
        page.evaluate("game => document.querySelector('iframe').contentWindow.postMessage(game, '*')", game)
        given = frame.wait_for_function("() => window.given").json_value()
        assert "planted" in json.dumps(given["steps"])
        assert "<" not in json.dumps(given)
