"""Bots' cgroups, with the real kernel. deploy/test_systemd.py runs these where one is delegated."""

import asyncio
import subprocess

import pytest

from arena_client.sandbox import cgroups


@pytest.fixture
def parent():
    if (found := cgroups.delegated_cgroup()) is None:
        pytest.skip("no cgroup is delegated to this process")
    cgroups.prepare(found)
    return found


def test_those_of_a_runner_that_has_gone_are_removed_and_no_others(parent):
    with subprocess.Popen(["true"]) as gone:
        pass
    left, neighbours = parent / f"bot-{gone.pid}-a", parent / "bot-1-a"
    left.mkdir()
    neighbours.mkdir()
    own = cgroups.BotCgroup(parent, 1 << 30)
    before = set(parent.glob("bot-*"))
    cgroups.prepare(parent)
    assert before - set(parent.glob("bot-*")) == {left}
    neighbours.rmdir()
    own.remove()


def test_one_whose_processes_are_still_ending_is_removed_when_they_have(parent):
    async def call_off_a_game():
        before = set(parent.glob("bot-*"))
        cgroup = cgroups.BotCgroup(parent, 1 << 30)
        [folder] = set(parent.glob("bot-*")) - before
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bot:
            (folder / "cgroup.procs").write_text(str(bot.pid))
            cgroup.remove()
            assert folder.exists()
        while folder.exists():
            await asyncio.sleep(0.1)

    asyncio.run(asyncio.wait_for(call_off_a_game(), 60))
