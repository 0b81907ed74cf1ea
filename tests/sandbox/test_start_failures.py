"""A sandbox that cannot start names the cause, and a bot has no network even without a namespace for it."""

import subprocess

import pytest

from arena_client.sandbox import cgroups
from arena_client.sandbox.start_failures import explain_failure
from tests import needs
from tests.sandbox import machines
from tests.sandbox.test_archives import folder_of

PROBE = "import asyncio; from arena_client.sandbox.host import probe; asyncio.run(probe())"
REFUSED = "bwrap: No permissions to create a new namespace, likely because the kernel does not allow it."
UBUNTU_24 = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}
UBUNTU_25 = dict.fromkeys(UBUNTU_24, "0\n") | {"etc/apparmor.d/bwrap-userns-restrict": ""}
SOCKETS = """
import asyncio, multiprocessing, socket

def works(attempt, *arguments):
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True

pair = socket.socketpair()
assert not any(works(socket.socket, family) for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6))
for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
    assert not works(socket.socketpair, socket.AF_UNIX, kind)
assert not works(pair[0].bind, "")
assert works(multiprocessing.Pipe) and works(asyncio.run, asyncio.sleep(0))
"""
BUILD = """
import asyncio, pathlib, sys, tempfile
from arena_client.sandbox.host import Sandbox, usable_cores
from arena_client.submissions.archive import pack

async def build(folder):
    (folder / "bot").mkdir()
    (folder / "bot/sockets.py").write_text(sys.argv[1])
    (folder / "bot/arena-bot.toml").write_text("run = 'x'\\nbuild = 'python3 sockets.py 2>&1; echo $?'")
    pack(folder / "bot", folder / "bot.zip")
    async with Sandbox() as sandbox:
        print((await sandbox.build(folder / "bot.zip", usable_cores()[0])).output.strip())

with tempfile.TemporaryDirectory() as name:
    asyncio.run(build(pathlib.Path(name)))
"""


def run_python(prefix, *arguments):
    needs.program("bwrap")
    python, how = machines.ordinary_python()
    return subprocess.run([*prefix, python, "-c", *arguments], capture_output=True, text=True, **how)


@pytest.mark.parametrize(
    ("setup", "user", "cause"),
    [
        ("echo 0 >/proc/sys/user/max_user_namespaces", 1000, "user.max_user_namespaces is 0"),
        ("echo 0 >/proc/sys/user/max_pid_namespaces", 1000, "user.max_pid_namespaces is 0"),
        ("echo 1 >/proc/sys/user/max_ipc_namespaces", 1000, "A limit on namespaces is used up"),
        ("mount --bind /dev/null /proc/uptime", 1000, "Parts of /proc are covered"),
        ("true", 0, "Run Arena as an ordinary user"),
    ],
)
def test_a_real_obstacle_is_named(setup, user, cause):
    assert cause in run_python(machines.after(setup, user), PROBE).stderr.splitlines()[-1]


def test_without_network_namespaces_a_bot_has_only_connected_pairs_of_sockets():
    done = run_python(machines.after(machines.NO_NETWORK_NAMESPACES), BUILD, SOCKETS)
    assert done.stdout == "0\n", done.stderr


def test_without_overlayfs_the_sandbox_starts_and_a_bots_files_are_read_only():
    # The kernel stacks no more than two overlays.
    setup = "mount -t tmpfs none /mnt; cd /mnt; mkdir 0 1 2 u1 u2 w1 w2"
    for n in (1, 2):
        setup += f"; mount -t overlay -o lowerdir={n - 1},upperdir=u{n},workdir=w{n},userxattr none {n}"
    program = BUILD.replace("        print(", "        print(sandbox.has_overlays, ")
    write = "open('/run/arena/source/log', 'w')"
    done = run_python(machines.after(f"{setup}; cd /; export TMPDIR=/mnt/2"), program, write)
    assert done.stdout.startswith("False"), done.stderr
    assert "Read-only file system" in done.stdout
    assert run_python(machines.after("true"), program, write).stdout == "True 0\n"


@pytest.mark.parametrize(
    ("complaint", "files", "cause"),
    [
        ("bwrap: setting up uid map: Permission denied", UBUNTU_24, "arena-bwrap.apparmor"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", UBUNTU_24, "arena-bwrap.apparmor"),
        ("[Errno 13] Permission denied: '/proc/self/setgroups'", UBUNTU_25, "arena-bwrap.apparmor"),
        (REFUSED, {"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "unprivileged_userns_clone=1"),
        (REFUSED, UBUNTU_24 | {"proc/self/status": "Seccomp:\t2\n"}, "seccomp=unconfined"),
        ("bwrap: Failed to make / slave: Permission denied", UBUNTU_24, "apparmor=unconfined"),
        ("[Errno 11] new namespaces: Resource temporarily unavailable", {}, "TasksMax"),
        ("[Errno 24] Too many open files", {}, "LimitNOFILE"),
        ("[Errno 12] new namespaces: Cannot allocate memory", {}, "Memory has run out"),
        ("Segmentation fault", UBUNTU_25, "(Segmentation fault). Arena does not know this cause"),
    ],
)
def test_a_complaint_is_read_with_the_machines_settings(tmp_path, complaint, files, cause):
    said = str(explain_failure(complaint, folder_of(tmp_path, files)))
    assert cause in said
    assert "likely" not in said


def test_a_container_that_is_killed_as_a_group_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "_ROOT", folder_of(tmp_path, {"membership": "0::/\n"}))
    monkeypatch.setattr(cgroups, "_MEMBERSHIP", tmp_path / "membership")
    assert not cgroups.is_killed_as_a_group()
    for setting in (0, 1):
        (tmp_path / "memory.oom.group").write_text(f"{setting}\n")
        assert cgroups.is_killed_as_a_group() == setting
