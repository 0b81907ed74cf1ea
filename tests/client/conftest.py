import itertools
import sys
from contextlib import ExitStack

import pytest

from tests.client.relay import Relay
from tests.client.rival import Rival
from tests.client.running import PASSWORD, PUPPET, Client, Strings
from tests.processes import ArenaServer

CONFIG = """
[leagues.rbc]
game = "rbc"
rush_games = 2
games_to_list = 1
turn_limit = 2
clock = "300+0"

[leagues.club]
members = "code"
hidden = true

[leagues.rapid]
game = "chess"
clock = "300+2"

[leagues.casual]
game = "chess"
clock = "none"
"""

_numbers = itertools.count()


class _QuickHashingServer(ArenaServer):
    """These tests are of the client, and each signs in with new accounts."""

    program = (
        sys.executable,
        "-c",
        "import argon2, arena.accounts.accounts as accounts, arena.cli.main as cli;"
        "accounts._HASHER = argon2.PasswordHasher(1, 8, 1); cli.main()",
    )


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    # ARENA_START_METHOD is kept: set it to spawn, and all these tests start games as on Windows and macOS.
    for variable in ("ARENA_TOKEN", "ARENA_PASSWORD"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with _QuickHashingServer(tmp_path_factory.mktemp("server"), CONFIG) as running:
        yield running


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_account(server):
    def register():
        name = f"user{next(_numbers)}"
        server.register(name, PASSWORD)
        return name

    return register


@pytest.fixture
def name(new_account):
    """The account of the bot under test."""
    return new_account()


@pytest.fixture
def new_rival(server, new_account, cleanup):
    def seat(league):
        rival = Rival(server.url, new_account(), PASSWORD, league)
        cleanup.callback(rival.close)
        return rival

    return seat


@pytest.fixture
def rival(new_rival):
    return new_rival("rbc")


@pytest.fixture
def relay(server, cleanup):
    relay = Relay(server.port)
    cleanup.callback(relay.close)
    return relay


@pytest.fixture
def puppet(tmp_path):
    return Strings(tmp_path)


@pytest.fixture
def connect(server, name, puppet, tmp_path, cleanup):
    def start(
        *options,
        bot=PUPPET,
        url=server.url,
        username=name,
        constants=None,
        wait=True,
        challenging=None,
        **environment,
    ):
        action = ["challenge", challenging, "--bot"] if challenging else ["connect"]
        client = Client(
            [*action, bot, "--server", url, "--username", username, *options],
            tmp_path / f"client{next(_numbers)}.log",
            {"ARENA_PASSWORD": PASSWORD, "PUPPET_FOLDER": str(puppet.folder), **environment},
            constants,
        )
        cleanup.callback(lambda: print(client.output))
        cleanup.callback(client.kill)
        if wait:
            client.wait_for("Connected")
        return client

    return start
