"""Sealed and free-form actions on a real server that is killed, and on a real runner."""

import sqlite3
from contextlib import ExitStack, closing

import pytest
import requests

from arena.store.database import FILE_NAME
from tests import needs
from tests.client.rival import Rival
from tests.end_to_end.test_hosted_faults import assert_verified
from tests.games.tiny import install_tiny_games
from tests.hosted import NO_RUNNER, ArenaRunner, runner_token, submit
from tests.processes import ArenaServer, wait_until

NAMES, PASSWORD = ("ada", "bo", "cy", "di"), "password"
LEAGUE = '[leagues.rbc]\ngame = "sealed_bids"\nclock = "300d1"\nrush_games = 1\n'
# A check plays against "random", and fails a bot at its first refusal.
BIDDER = """
from arena_client import Bot

class Bidder(Bot):
    def act(self, observation, actions):
        if "random" in self.players:
            return 0
        print("refused:", self.refused, flush=True)
        name = self.players[self.side_number]
        if name == "ada":
            return 3 if self.refused else {"bid": "all"}
        return "never" if name == "bo" else 1
"""


@pytest.fixture(autouse=True)
def _tiny_games(tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)


def sealed(server):
    with closing(sqlite3.connect(server.data_dir / FILE_NAME)) as database:
        return database.execute("SELECT count(*) FROM events WHERE verb = 'seal'").fetchone()[0]


def test_a_game_of_four_killed_in_mid_step_resumes_with_no_action_lost_or_revealed(tmp_path):
    with (
        ArenaServer(tmp_path, LEAGUE + "players = 4\nlots = 1", options=NO_RUNNER) as server,
        ExitStack() as stack,
    ):

        def connect(name, **hello):
            return stack.enter_context(closing(Rival(server.url, name, PASSWORD, **hello)))

        for name in NAMES:
            server.register(name, PASSWORD)
        rivals = [connect(name, ranked=True) for name in NAMES]
        start, *_ = (rival.accept() for rival in rivals)
        names = [player["name"] for player in start["players"]]
        ada, bo, *_ = rivals
        ada.act(1, "7")
        bo.act(1, "hush")
        wait_until(lambda: sealed(server) == 2)
        server.kill()
        server.start()

        ada, bo, cy, di = rivals = [connect(name, games=[1]) for name in NAMES]
        assert [rival.expect("start")["steps"] for rival in rivals] == [[]] * 4
        for path in (
            "/leagues/rbc/games/1",
            "/leagues/rbc/games/1/frames",
            "/api/v1/leagues/rbc/games/1/file",
        ):
            assert "hush" not in requests.get(server.url + path, timeout=30).text
        cy.act(1, "2")
        di.act(1, "1")
        with pytest.raises(AssertionError, match="Bid a number"):  # How a Rival reports an error.
            bo.expect("end")
        bo.send("act", game=1, number=0, action="3")
        bids = {"ada": 7, "bo": 3, "cy": 2, "di": 1}
        for rival in (ada, cy, di):
            assert rival.expect("turn", "result")["result"] == {"bids": [bids[name] for name in names]}
            assert "hush" not in str(rival.expect("end"))
        assert "hush" not in server.log.read_text()
        assert_verified(server)


def test_a_hosted_bot_is_asked_again_after_a_refusal_and_is_out_at_the_third(tmp_path):
    needs.program("bwrap")
    with (
        ArenaServer(tmp_path / "data", LEAGUE + 'lots = 2\nbots = "hosted"', options=NO_RUNNER) as server,
        ArenaRunner(tmp_path / "runner", server.url, runner_token(server), slots=1),
    ):

        def report(name):
            url = f"{server.url}/api/v1/leagues/rbc/games/1/reports"
            seats = requests.get(url, auth=(name, PASSWORD), timeout=30).json().get("seats")
            return seats and seats[0]["report"]

        for name in NAMES[:3]:
            server.register(name, PASSWORD)
            submit(server, (name, PASSWORD), f"{BIDDER}# {name}")
        ada, bo = (wait_until(lambda name=name: report(name), timeout=120) for name in NAMES[:2])
        assert (ada["output"].count("refused: Bid a number"), ada["traceback"]) == (2, "")
        assert bo["output"].count("refused:") == 3
        assert "too many actions that were refused" in bo["traceback"]
        [game] = requests.get(f"{server.url}/api/v1/leagues/rbc/games", timeout=30).json()["games"]
        results = {seat["name"]: (seat["place"], seat["points"]) for seat in game["seats"]}
        assert results == {"ada": (1, 2), "cy": (2, 0), "bo": (3, 0)}
        assert_verified(server)
