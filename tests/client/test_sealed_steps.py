"""Connected bots in a game of three, whose free-form actions are sealed."""

import sqlite3
from contextlib import closing

from arena.store.database import FILE_NAME
from tests.client.conftest import _QuickHashingServer
from tests.client.running import PASSWORD, Client, eventually
from tests.games.tiny import install_tiny_games

CONFIG = '[leagues.bids]\ngame = "sealed_bids"\nlots = 2\nclock = "300d1"\n'
BOT = """
import os, pathlib, time
from arena_client import Bot

class Bidder(Bot):
    def start(self):
        print("started", flush=True)

    def observe(self, observation):
        print("observed", observation["lots"], flush=True)

    def act(self, observation, actions):
        name = self.players[self.side_number]
        while name == "cy" and not pathlib.Path(os.environ["GO"]).exists():
            time.sleep(0.01)
        if name == "ada" and not self.refused:
            return {"bid": "all"}
        print("bids after", self.refused, flush=True)
        return {"ada": 3, "bo": 2, "cy": 1}[name]

    def acted(self, action, result):
        print("acted", action, flush=True)
"""


def test_a_refusal_and_a_restart_in_mid_step_cost_nothing(tmp_path, monkeypatch, cleanup):
    install_tiny_games(tmp_path, monkeypatch)
    (bot := tmp_path / "bidder.py").write_text(BOT)
    server = cleanup.enter_context(_QuickHashingServer(tmp_path / "server", CONFIG))

    def start(name, *command):
        account = ["--server", server.url, "--username", name, "--league", "bids"]
        environment = {"ARENA_PASSWORD": PASSWORD, "GO": str(tmp_path / "go")}
        client = Client([*command, *account], tmp_path / f"{name}.log", environment, None)
        cleanup.callback(client.kill)
        client.wait_for("Connected")
        return client

    for name in ("ada", "bo", "cy"):
        server.register(name, PASSWORD)
    bo, cy = start("bo", "connect", bot), start("cy", "connect", bot)
    ada = start("ada", "challenge", "bo", "cy", "--bot", bot, "--games", "1")
    cy.wait_for("observed 2")
    with closing(sqlite3.connect(server.data_dir / FILE_NAME)) as database:
        eventually(
            lambda: database.execute("SELECT count(*) FROM events WHERE verb = 'seal'").fetchone()[0] == 2
        )
    bo.kill()
    bo = start("bo", "connect", bot)
    bo.wait_for("started")
    (tmp_path / "go").touch()

    assert ada.exit_status() == 0, ada.output
    assert "Game 1: place 1 of 3 as bidder0, with 2 points (sold out; unranked)." in ada.output
    assert "Against bo, cy: 1 out of 1 (1 won outright)." in ada.output
    assert ada.output.count("bids after Bid a number") == ada.output.count("observed") == 2
    bo.wait_for("shared place 2 of 3")
    assert bo.output.count("observed") == bo.output.count("acted 2") == 2
    assert bo.output.count("bids after") == 1, "its first bid was sealed before the restart"
    account = ["--server", server.url, "--username", "bo"]
    status = Client(["status", *account], tmp_path / "status.log", {"ARENA_PASSWORD": PASSWORD}, None)
    cleanup.callback(status.kill)
    status.wait_for("Last 1 game: place 2.0 of 3 and 0 points on average.")
