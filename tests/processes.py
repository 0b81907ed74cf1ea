"""The real commands, as processes on loopback."""

import re
import subprocess
import sysconfig
import time
from pathlib import Path

import requests


def command(name):
    return str(Path(sysconfig.get_path("scripts"), name))


def wait_until(predicate, timeout=60):
    """Returns the predicate's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := predicate()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.05)
    return value


class ArenaServer:
    """`arena serve`. `config` is the text of its TOML file."""

    program = (command("arena"),)

    def __init__(self, data_dir, config=None, database=None, options=()):
        self.data_dir = Path(data_dir)
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.log = self.data_dir / "server.log"
        self.config = config
        self.database = database
        self.options = options
        self.port = 0
        self.process = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        arguments = [*self.program, "serve", "--data", self.data_dir, "--port", str(self.port), *self.options]
        if self.database:
            arguments += ["--database", self.database]
        if self.config is not None:
            (self.data_dir / "leagues.toml").write_text(self.config)
            arguments += ["--config", self.data_dir / "leagues.toml"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=log, text=True)
        address = re.search(r"127\.0\.0\.1:(\d+)", self.process.stdout.readline())
        assert address, self.log.read_text()
        self.port = int(address[1])

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def register(self, name, password):
        account = {"username": name, "password": password}
        requests.post(f"{self.url}/api/v1/accounts", json=account, timeout=30).raise_for_status()

    def standings(self, league="rbc"):
        """The rows of the leaderboard."""
        response = requests.get(f"{self.url}/api/v1/leagues/{league}/standings", timeout=30)
        return [] if response.status_code == 503 else response.json()["tables"][0]["rows"]
