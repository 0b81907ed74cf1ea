"""What Windows does differently, as far as it can be imitated here."""

import errno
import io
import os
import subprocess
import sys
from types import SimpleNamespace

import aiohappyeyeballs
import pytest

from arena_client import output, terminal
from tests.client.commands import arena_bot, assert_refused, run
from tests.client.running import PYTHON


@pytest.fixture
def windows(monkeypatch):
    class System:
        platform = "win32"

        def __getattr__(self, name):
            return getattr(sys, name)

    monkeypatch.setattr(terminal, "sys", System())


def test_a_refused_connection_is_called_so_whatever_its_errno(server, monkeypatch):
    async def refuse(*_, **__):
        raise ConnectionRefusedError(errno.EINVAL, "The remote computer refused the network connection")

    monkeypatch.setattr(aiohappyeyeballs, "start_connection", refuse)
    assert_refused(run("login", server.url, "ada"), ": Connection refused.")


def test_a_closed_pipe_may_say_einval(monkeypatch, tmp_path):
    class ClosedPipe(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    with io.TextIOWrapper(ClosedPipe(tmp_path / "pipe", "w"), "utf-8") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        terminal.say("Nobody reads this.")


def test_a_closed_pipe_is_no_error_at_exit_either(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    command = [PYTHON, "-m", "arena_client", "new"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, cwd=tmp_path, env=environment)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.usefixtures("windows")
def test_commands_are_quoted_for_cmd_exe(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 'connect "exec:node my_bot.js" --server URL' in arena_bot("new", "my_bot.js").output
    assert_refused(run("status", server.url, "R&D", password=None), f'--server {server.url} --username "R&D"')


def test_a_pipe_and_a_console_are_two_destinations_though_neither_has_an_inode(monkeypatch):
    system = SimpleNamespace(
        fstat=lambda _: SimpleNamespace(st_ino=0),
        path=SimpleNamespace(sameopenfile=lambda *_: True),
        isatty=lambda descriptor: descriptor == 2,
    )
    monkeypatch.setattr(output, "os", system)
    assert not output._is_one_destination()
    system.isatty = lambda _: True
    assert output._is_one_destination()
