"""A newcomer copies the three commands from a league's first page, and they work."""

import shlex

import pytest
from playwright.sync_api import expect

from tests import needs
from tests.browser import assert_usable
from tests.processes import ArenaServer

CONFIG = """
[leagues.rbc]
[leagues.cup]
game = "trails"
players = 2
house_bots = ["random"]
games_to_list = 1
description = "# Prizes\\n\\n| Place | Prize |\\n|-:|-|\\n| 1 | A **book** |"
"""


@pytest.mark.parametrize("bots", ["remote", "hosted"])
def test_the_three_commands_enter_a_bot(tmp_path, page, launch, bots):
    if bots == "hosted":
        needs.program("bwrap")
    with ArenaServer(tmp_path / "data", CONFIG + f'bots = "{bots}"') as server:
        page.goto(server.url + "/leagues/cup")
        assert_usable(page)
        lines = page.locator("#welcome pre").inner_text().replace("NAME", "ada").splitlines()
        assert len(lines) == 3
        for line in lines:
            process = launch(*shlex.split(line), ARENA_PASSWORD="password")
            if "--ranked" not in line:
                assert process.wait(60) == 0, process.log.read_text()
        expect(page.locator("#leaderboard .board").get_by_role("link", name="ada")).to_be_visible(
            timeout=60_000
        )
        page.locator("#welcome summary").click()
        page.reload()
        expect(page.locator("#welcome pre")).to_be_hidden()
