"""Every kind of bot plays in the sandbox, and the sandbox's own failures are told from the bot's."""

import asyncio
import ctypes
import errno
import importlib.util
import json
import struct
import sys
import venv
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from arena_client.errors import ClientError
from arena_client.sandbox.check import check_here
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.host import Sandbox, probe, usable_cores
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.submissions.archive import pack
from arena_client.submissions.manifest import Manifest
from tests import needs
from tests.sandbox.test_archives import folder_of
from tests.sandbox.trials import END, START, new_game

TURN = {"type": "turn", "number": 0, "observation": {"moves": []}, "actions": ["e2e4"], "seconds_left": 60}
PLAYED = [{"type": "ready"}, {"type": "act", "number": 0, "action": "e2e4"}]
PYTHON_BOT = """
from arena_client import Bot

class Mine(Bot):
    def act(self, observation, actions):
        {}
        return actions[0]
"""
C_PROGRAM = """
#include <stdio.h>
#include <string.h>
int main(void) {
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        if (!strcmp(line, "uci\\n")) puts("uciok");
        if (!strcmp(line, "isready\\n")) puts("readyok");
        if (!strncmp(line, "go", 2)) puts("bestmove e2e4");
        if (strstr(line, "\\"start\\"")) puts("{\\"type\\": \\"ready\\"}");
        if (strstr(line, "\\"turn\\""))
            puts("{\\"type\\": \\"act\\", \\"number\\": 0, \\"action\\": \\"e2e4\\"}");
        fflush(stdout);
    }
}
"""
JAVASCRIPT = """
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {type, number, actions} = JSON.parse(line);
  if (type === "start") console.log(JSON.stringify({type: "ready"}));
  if (type === "turn") console.log(JSON.stringify({type: "act", number, action: actions[0]}));
});
"""


class Bench:
    """One open sandbox, with blocking ways to use it."""

    def __init__(self, loop, sandbox, folders):
        self.run = loop.run_until_complete
        self.sandbox = sandbox
        self._folders = folders

    def pack(self, files):
        folder = folder_of(self._folders.mktemp("bot"), files)
        pack(folder, folder.with_suffix(".zip"))
        return folder.with_suffix(".zip")

    def build(self, files, limits=Limits()):  # noqa: B008
        return self.run(self.sandbox.build(self.pack(files), usable_cores()[0], limits))

    def play(self, build, limits=Limits()):  # noqa: B008
        game, heard = new_game(self.sandbox, build, START, TURN, END, limits=limits)
        return self.run(game.run()), heard


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    needs.program("bwrap")
    with closing(asyncio.new_event_loop()) as loop:
        sandbox = loop.run_until_complete(Sandbox().__aenter__())
        yield Bench(loop, sandbox, tmp_path_factory)
        loop.run_until_complete(sandbox.__aexit__())


def test_a_c_program_is_built_and_plays_by_either_protocol(bench):
    needs.program("cc")
    files = {"bot.c": C_PROGRAM, "Makefile": "bot: bot.c\n", "bot": "\0built on another machine"}
    build = bench.build(files | {"arena-bot.toml": "run = 'exec:./bot'\nbuild = 'make'"})
    assert "bot.c" in build.output
    for run in ("exec:./bot", "uci:./bot"):
        report, heard = bench.play(replace(build, manifest=Manifest(run)))
        assert (report.failure, heard) == (None, PLAYED)


def test_a_javascript_bot_plays(bench):
    needs.file(Path("/usr/bin/node"), "Debian's nodejs")
    report, heard = bench.play(bench.build({"a.js": JAVASCRIPT, "arena-bot.toml": "run = 'exec:node a.js'"}))
    assert (report.failure, heard) == (None, PLAYED)


def test_a_python_bot_has_numpy_workers_and_chance_of_its_own(bench):
    work = "import multiprocessing as m, numpy, random; print(m.Pool().map(abs, [-1]), m.cpu_count())"
    report, heard = bench.play(bench.build({"bot.py": PYTHON_BOT.format(work)}))
    assert (report.failure, report.output, heard) == (None, "[1] 1\n", PLAYED)
    build = bench.build({"bot.py": PYTHON_BOT.format("import random; print(random.random())")})
    assert bench.play(build)[0].output != bench.play(build)[0].output


def test_a_bots_own_copy_of_a_library_is_the_one_that_it_gets(bench):
    files = {"bot.py": PYTHON_BOT.format("import chess; print(chess.OWN)"), "chess/__init__.py": "OWN = 7"}
    assert bench.play(bench.build(files))[0].output == "7\n"


def test_a_bot_changes_a_copy_of_its_folder_in_which_a_large_file_takes_no_room(bench):
    work = (
        "import os; print(open('logs/log').read(), len(open('model').read()), os.listdir('logs'));"
        "open('logs/log', 'a').write('more'); os.rename('logs/log', 'logs/old'); os.remove('model');"
        "print(open('logs/old').read())"
    )
    build = bench.build({"bot.py": PYTHON_BOT.format(work), "logs/log": "first", "model": "0" * 3_000_000})
    for _ in range(2):
        report, _ = bench.play(build, Limits(scratch_bytes=1 << 20))
        assert (report.failure, report.output) == (None, "first 3000000 ['log']\nfirstmore\n")
    assert sorted(path.name for path in build.folder.rglob("*")) == ["bot.py", "log", "logs", "model"]


def test_a_bot_has_a_user_and_a_list_of_its_processors(bench):
    command = "id -un; id -gn; cd /sys/devices/system/cpu; cat online present possible"
    build, core = bench.build({"arena-bot.toml": f"run = 'x'\nbuild = '{command}'"}), usable_cores()[0]
    assert build.output.split() == ["nobody", "nobody", str(core), str(core), f"0-{core}"]


@pytest.mark.parametrize(
    ("program", "command"),
    [
        ("java", "java -XX:+PrintFlagsFinal -version 2>&1 | grep -w MaxHeapSize | tr -dc 0-9"),
        ("node", 'node -p "v8.getHeapStatistics().heap_size_limit"'),
    ],
)
def test_a_runtime_sizes_its_heap_by_the_limit(bench, program, command):
    needs.file(Path("/usr/bin", program), f"Debian's {program}")
    limits = Limits(memory_bytes=800 << 20, build_memory_bytes=0)
    build = bench.build({"arena-bot.toml": f"run = 'x'\nbuild = '{command}'"}, limits)
    assert 600 << 20 <= int(build.output) < 800 << 20


def test_a_crash_comes_with_its_traceback(bench):
    report, _ = bench.play(bench.build({"bot.py": PYTHON_BOT.format("print('so far'); 1 / 0")}))
    assert (report.failure, report.output) == ("crashed", "so far\n")
    assert 'File "/bot/bot.py", line 6, in act' in report.traceback
    report, _ = bench.play(bench.build({"bot.py": "import absent"}))
    assert report.failure == "did not load"
    assert 'File "/bot/bot.py", line 1' in report.traceback


@pytest.mark.parametrize(
    ("command", "failure", "output"),
    [
        ("echo no; exit 3", "exited with status 3", "no\n"),
        ("sleep 60", "passed its limit of 0.5 seconds", ""),
        ("touch C:", "left files that cannot be kept", ""),
    ],
)
def test_a_failed_build_says_why(bench, command, failure, output):
    limits = Limits(build_seconds=0.5) if "sleep" in command else Limits()
    with pytest.raises(BuildFailed, match=failure) as caught:
        bench.build({"arena-bot.toml": f"run = 'x'\nbuild = '{command}'"}, limits)
    assert caught.value.report.output == output


def test_a_link_that_a_build_makes_cannot_reach_outside(bench, tmp_path):
    (tmp_path / "canary").write_text("canary")
    command = f"ln -s {tmp_path}/canary out; ln -s {tmp_path} up; ln -s arena-bot.toml in"
    build = bench.build({"arena-bot.toml": f"run = 'x'\nbuild = '{command}'"})
    assert {path.name: path.is_symlink() for path in build.folder.iterdir()} == {
        "arena-bot.toml": False,
        "in": False,
    }


def test_stopping_is_no_failure_and_a_killed_sandbox_is_not_the_bots(bench):
    build = bench.build({"bot.py": PYTHON_BOT.format("import time; time.sleep(60)")})

    async def interrupted(interrupt):
        game, heard = new_game(bench.sandbox, build, START, TURN)
        running = asyncio.ensure_future(game.run())
        while not (heard or running.done()):
            await asyncio.sleep(0.01)
        game.send(json.dumps({"type": "result", "result": "more than a socket holds" * 50_000}))
        interrupt(game)
        return await running

    def kill_the_template(_):
        [bubblewrap] = [child for child in psutil.Process().children() if child.name() == "bwrap"]
        bubblewrap.children()[0].kill()

    with pytest.raises(SandboxUnavailable, match="ended from outside"):
        bench.run(interrupted(kill_the_template))
    assert bench.run(interrupted(lambda game: game.stop())).failure is None


def test_a_reconchess_bot_finds_it_imported_and_no_other_bot_does(bench):
    pytest.importorskip("reconchess")
    for name, expected in (("'reconchess'", "True\n"), ("'recon' + 'chess'", "False\n")):
        build = bench.build({"bot.py": PYTHON_BOT.format(f"import sys; print({name} in sys.modules)")})
        assert bench.play(build)[0].output == expected


def test_the_filters_numbers_are_libseccomps_on_both_kinds_of_machine(bench):
    from arena_client.sandbox.inside import seccomp

    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        pytest.skip("libseccomp is not installed")
    machines = [library.seccomp_arch_resolve_name(machine.encode()) for machine in seccomp.MACHINES]
    for name, numbers in seccomp.NUMBERS.items():
        theirs = [library.seccomp_syscall_resolve_name_arch(machine, name.encode()) for machine in machines]
        assert numbers == tuple(number if number >= 0 else None for number in theirs), name


def verdict_of(program, machine, number, *arguments):
    """What the kernel would do with this call: "allow", "kill", or the error that it returns."""
    call = struct.pack("<IIQ6Q", number, machine, 0, *arguments, *[0] * (6 - len(arguments)))
    steps, held = struct.iter_unpack("<HBBI", program), 0
    for code, if_true, if_false, value in steps:
        if code == 0x06:
            return {0x7FFF0000: "allow", 0x80000000: "kill"}.get(value, value & 0xFFFF)
        if code in (0x20, 0x54):
            held = struct.unpack_from("<I", call, value)[0] if code == 0x20 else held & value
            continue
        is_true = {0x15: held == value, 0x35: held >= value, 0x45: held & value}[code]
        for _ in range(if_true if is_true else if_false):
            next(steps)
    raise AssertionError("The filter has no verdict.")


def test_the_filter_for_x86_64_judges_its_calls_on_any_machine(bench):
    from arena_client.sandbox.inside import seccomp

    program, x86_64, i386 = seccomp.filter_for("x86_64"), 0xC000003E, 0x40000003
    for wanted, *call in (
        *(("allow", number) for number in (0, 2, 23, 57, 58, 158)),  # read, open, select, forks, arch_prctl
        ("allow", 56, 0x3D0F00),  # clone, for a thread
        (errno.EPERM, 56, 0x10000011),  # clone, into a user namespace
        ("allow", 9, 0, 4096, 3, 0x22),  # mmap, private
        (errno.EPERM, 9, 0, 4096, 3, 0x21),  # mmap, shared and anonymous
        (errno.EPERM, 62, 0, 1 << 32 | 18),  # kill with SIGCONT, whose high bits the kernel ignores
        (errno.ENOSYS, 154),  # modify_ldt
        (errno.ENOSYS, 0x40000000 | 521),  # ptrace, as x32 numbers it
    ):
        assert verdict_of(program, x86_64, *call) == wanted, call
    assert verdict_of(program, i386, 26) == "kill"


def test_a_delegated_cgroup_is_given_the_limit_and_believed(tmp_path):
    """With a plain folder in the kernel's place."""
    needs.program("bwrap")
    cgroup = folder_of(tmp_path / "cgroup", {"cgroup.procs": "123\n"})
    pack(folder_of(tmp_path / "bot", {"bot.py": PYTHON_BOT.format("pass")}), tmp_path / "bot.zip")

    async def play():
        async with Sandbox(cgroup=cgroup) as sandbox:
            earlier = set(cgroup.iterdir())
            game, heard = new_game(sandbox, await sandbox.build(tmp_path / "bot.zip", 0), START)
            running = asyncio.ensure_future(game.run())
            while not (heard or running.done()):
                await asyncio.sleep(0.01)
            [own] = set(cgroup.iterdir()) - earlier
            (own / "memory.events").write_text("oom 1\noom_kill 1\n")
            game.stop()
            return own, await running

    own, report = asyncio.run(play())
    assert report.limit == "memory"
    assert [(own / name).read_text() for name in ("memory.max", "cgroup.procs")] == [str(100 << 20), "0"]
    assert (cgroup / "arena/cgroup.procs").read_text() == "123"
    assert (cgroup / "cgroup.subtree_control").read_text() == "+memory"


def test_a_missing_or_unusable_bubblewrap_comes_with_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match="apt install bubblewrap"):
        asyncio.run(probe())
    folder_of(tmp_path, {"bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create new namespace'; exit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(SandboxUnavailable, match=r"cannot start \(bwrap: No permissions to create"):
        asyncio.run(probe())

    said = []
    (tmp_path / "bot.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not check_here(tmp_path / "bot.py", say=said.append)
    assert "Not tried here: building, loading and playing" in said[-1]
    assert not (tmp_path / "ran").exists()


def test_an_environment_is_described_and_one_without_the_client_is_refused(tmp_path):
    needs.program("bwrap")
    venv.create(tmp_path / "bare", symlinks=True)
    bare = Environment.at(tmp_path / "bare")
    assert (bare.python_version, bare.packages()) == (sys.version.split()[0], {})
    assert Environment.default().packages()["psutil"] == psutil.__version__
    with pytest.raises(SandboxUnavailable, match="Install arena-client in the bots' environment"):
        asyncio.run(probe(bare))
    with pytest.raises(SandboxUnavailable, match="is not an environment"):
        Environment.at(tmp_path)


def test_the_check_plays_troutbot_from_each_side(tmp_path):
    needs.program("bwrap")
    needs.program("stockfish")
    pytest.importorskip("reconchess")
    source = Path(importlib.util.find_spec("reconchess.bots.trout_bot").origin).read_text()
    (tmp_path / "trout.py").write_text(source.replace("time=0.5", "depth=1"))
    said = []
    assert check_here(tmp_path / "trout.py", say=said.append), said
    assert {line.split()[4] for line in said[-2:]} == {"white,", "black,"}


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        ("""echo '{"type": "act", "number": 0, "action": "a1a1"}'; sleep 9""", "As white, the bot .*a1a1"),
        ("exit 3", "As white, the bot .*status 3"),
    ],
)
def test_the_check_says_how_a_bot_failed_in_play(tmp_path, answer, complaint):
    needs.program("bwrap")
    (tmp_path / "bot.sh").write_text(f"""read start; echo '{{"type": "ready"}}'; read turn; {answer}""")
    (tmp_path / "arena-bot.toml").write_text('run = "exec:sh bot.sh"')
    with pytest.raises(ClientError, match=complaint):
        check_here(tmp_path, "chess")
    said = []
    assert not check_here(tmp_path, "no-such-game", said.append)
    assert "Bots cannot play no-such-game" in said[-1]


def test_the_check_shows_why_a_bot_did_not_load(tmp_path):
    needs.program("bwrap")
    (tmp_path / "bot.py").write_text("import absent")
    said = []
    with pytest.raises(ClientError, match="did not load"):
        check_here(tmp_path / "bot.py", say=said.append)
    assert "No module named 'absent'" in said[-1]
    assert "Traceback (most recent call last):" in said
