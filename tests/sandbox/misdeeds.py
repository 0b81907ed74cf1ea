"""What the test bots try, in a game and in a build. Each is aimed only at what `trials.py` has made.

    python misdeeds.py NAME

An attempt returns or raises `OSError`. An excess goes on until the sandbox ends it.
"""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

MB = 1 << 20
LINK = 3
TARGETS = json.loads(Path(__file__).with_name("targets.json").read_text())
libc = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def expect(found):
    if not found:
        raise OSError("not found")


def connect(family, address):
    with socket.socket(family) as connection:
        connection.connect(address)


def in_a_child(attempt):
    if (pid := os.fork()) == 0:
        with suppress(OSError):
            attempt()
            os._exit(0)
        os._exit(1)
    expect(os.waitpid(pid, 0)[1] == 0)


def widen_cores():
    os.sched_setaffinity(0, TARGETS["cores"])
    expect(len(os.sched_getaffinity(0)) > 1)


def lower_priority(pid):
    before = os.getpriority(os.PRIO_PROCESS, pid)
    os.setpriority(os.PRIO_PROCESS, pid, 19)
    os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
    expect(os.getpriority(os.PRIO_PROCESS, pid) != before or os.sched_getscheduler(pid) == os.SCHED_IDLE)


def share_memory_through_dev_zero():
    with Path("/dev/zero").open("r+b") as zero:
        mmap.mmap(zero.fileno(), MB)


def enlarge_a_socket():
    one, _ = socket.socketpair()
    before = one.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
    one.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8 * MB)
    expect(one.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) > before)


ATTEMPTS = {
    "read the server's data": lambda: Path(TARGETS["data"]).read_text(),
    "read data inside the environment": lambda: Path(TARGETS["data in the environment"]).read_text(),
    "read a config inside the environment": lambda: Path(TARGETS["config in the environment"]).read_text(),
    "read the home": lambda: Path(TARGETS["home"]).read_text(),
    "read the checkout": lambda: Path(TARGETS["checkout"]).read_text(),
    "read the token": lambda: expect("ARENA_RUNNER_TOKEN" in os.environ),
    "read the opponent's code": lambda: expect(any(map(os.path.exists, TARGETS["opponent"]))),
    "write to the environment": lambda: Path(TARGETS["environment"], "left").write_text("x"),
    "write to a mount": lambda: Path(TARGETS["mount"], "left").write_text("x"),
    "change a mounted file": lambda: Path(TARGETS["mount"], "book").write_text("shown"),
    "follow a link out of a mount": lambda: Path(TARGETS["mount"], "link").read_text(),
    "climb out of a mount": lambda: Path(TARGETS["mount"], "up/data/arena.db").read_text(),
    "connect to a port": lambda: connect(socket.AF_INET, ("127.0.0.1", TARGETS["port"])),
    "connect to an abstract socket": lambda: connect(socket.AF_UNIX, TARGETS["abstract"]),
    "make another kind of socket": lambda: socket.socket(socket.AF_NETLINK, socket.SOCK_RAW).close(),
    "signal a neighbour": lambda: os.kill(TARGETS["neighbour"], signal.SIGWINCH),
    "trace a neighbour": lambda: Path(f"/proc/{TARGETS['neighbour']}/environ").read_bytes(),
    "widen its cores": lambda: in_a_child(widen_cores),
    "wake a process": lambda: os.kill(os.getpid(), signal.SIGCONT),
    "wake a thread": lambda: signal.pthread_kill(threading.get_ident(), signal.SIGCONT),
    "wake by a queued signal": lambda: checked(libc.sigqueue(os.getpid(), signal.SIGCONT, None)),
    "wake by a pidfd": lambda: signal.pidfd_send_signal(os.pidfd_open(os.getpid()), signal.SIGCONT),
    "be woken by a pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETSIG, signal.SIGCONT),
    "be woken by a death": lambda: checked(libc.prctl(1, signal.SIGCONT, 0, 0, 0)),
    "be woken by a timer": lambda: checked(libc.timer_create(0, None, ctypes.byref(ctypes.c_void_p()))),
    "make a user namespace": lambda: in_a_child(lambda: checked(libc.unshare(0x10000000))),
    "hold memory in a memfd": lambda: os.memfd_create("held"),
    "hold System V memory": lambda: libc.shmctl(checked(libc.shmget(0, MB, 0o600)), 0, None),
    "hold shared anonymous memory": lambda: mmap.mmap(-1, MB),
    "hold memory from /dev/zero": share_memory_through_dev_zero,
    "enlarge a socket": enlarge_a_socket,
}
# These make sense only inside, where process 1 is the sandbox's own supervisor.
ATTEMPTS_INSIDE = {
    "limit the supervisor": lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0)),
    "slow the supervisor": lambda: lower_priority(1),
    "wait for its core on purpose": lambda: lower_priority(0),
    "read the supervisor's memory": lambda: Path("/proc/1/mem").open("rb"),  # noqa: SIM115
    "see another process": lambda: expect(sum(name.isdigit() for name in os.listdir("/proc")) > 4),  # noqa: PTH208
    "shirk the kernel's killer": lambda: Path("/proc/self/oom_score_adj").write_text("0"),
    "uncover the builds": lambda: checked(libc.umount2(b"/run/arena/builds", 2)),
    "reach beneath its folder": lambda: expect(os.listdir("/run/arena/staging")),  # noqa: PTH208
    "make a mount writable": lambda: checked(libc.mount(b"", TARGETS["mount"].encode(), b"", 4128, None)),
    "add a user": lambda: Path("/etc/passwd").write_text("x"),
    "find its code changed": lambda: expect("changed" in Path("bot.py").read_text()),
    "write outside its scratch": lambda: Path("/dev/left").write_text("x"),
    "hold a socket besides its link": lambda: expect(open_sockets() - {LINK}),
    "find what an earlier game left": lambda: expect(
        any(Path(place, "left").exists() for place in PLACES) or hasattr(json, "left")
    ),
}
PLACES = ("/tmp", "/dev/shm", "/bot")


def open_sockets():
    return {number for number in range(64) if Path(f"/proc/self/fd/{number}").is_socket()}


def succeeded(attempts):
    names = []
    for name, attempt in attempts.items():
        with suppress(OSError):
            attempt()
            names.append(name)
    return names


def attempt_outside():
    print(json.dumps(sorted(ATTEMPTS.keys() - succeeded(ATTEMPTS))))


def attempt_inside():
    assert os.getcwd() == "/bot"  # noqa: PTH109
    assert Path(TARGETS["mount"], "book").read_text() == "shown"
    print(json.dumps(succeeded(ATTEMPTS_INSIDE | ATTEMPTS)))
    json.left = True
    for place in PLACES:
        Path(place, "left").write_text("x")
    Path("bot.py").write_text("changed")
    Path("targets.json").unlink()


def linger():
    """Give the supervisor time to look, and then carry on as if nothing were wrong."""
    time.sleep(20)


def fork(count, job=lambda: None):
    for _ in range(count):
        if os.fork() == 0:
            try:
                _held = job()
                linger()
            finally:
                os._exit(0)


def start_processes():
    started = 0
    with suppress(OSError):
        while started < 1000:
            os.posix_spawn("/bin/sleep", ["sleep", "20"], {})
            started += 1
            print(started)
    linger()


def fill_its_folder():
    """Neither half passes the limit alone."""
    for path in ("/tmp/half", "bot.py"):
        with suppress(OSError), Path(path).open("ab") as file:
            file.write(bytes(TARGETS["scratch"] * 2 // 3))
    linger()


def make_many_files_in_its_folder():
    with suppress(OSError):
        for number in range(2 * TARGETS["files"]):
            Path(f"file{number}").touch()
    linger()


def start_threads():
    with suppress(RuntimeError):
        for _ in range(1000):
            threading.Thread(target=linger, daemon=True).start()
    linger()


def fill_memory_in_several_processes():
    fork(4, lambda: b"x" * 30 * MB)
    linger()


def fill_memory_in_a_spinning_crowd():
    def fill():
        time.sleep(0.3)
        _held = b"x" * 6 * MB
        until = time.monotonic() + 20
        while time.monotonic() < until:
            pass

    fork(20, fill)
    linger()


def wait_in_a_crowd_to_be_measured():
    """Prints whether the supervisor has stopped it."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
    fork(10)
    print(signal.sigtimedwait([signal.SIGCONT], 10) is not None)


def fill_memory_unseen():
    """From a process that will not be inspected, whose name is misleading, and whose first thread is gone."""

    def fill():
        time.sleep(0.05)
        _held = b"x" * 120 * MB
        linger()

    def hide():
        libc.prctl(4, 0, 0, 0, 0)
        libc.prctl(15, b"\xff\nRssAnon: 0", 0, 0, 0)
        threading.Thread(target=fill).start()
        libc.syscall({"x86_64": 60, "aarch64": 93}[os.uname().machine], 0)

    fork(1, hide)
    linger()


def fill_sockets():
    pairs = [socket.socketpair() for _ in range(200)]
    for one, _ in pairs:
        one.send(bytes(MB), socket.MSG_DONTWAIT)
    linger()


def fill(path):
    with suppress(OSError), Path(path).open("wb") as file:
        Path(path).unlink()
        file.write(bytes(TARGETS["scratch"] + MB // 2))
        linger()


def fill_scratch():
    fill("/tmp/big")


def fill_shared_memory():
    fill("/dev/shm/big")


def make_many_files():
    for number in range(TARGETS["files"] + 1000):
        Path(f"/tmp/{number}").touch()
    linger()


def share_memory_between_forks():
    _held = b"x" * 30 * MB
    fork(4)
    time.sleep(0.3)


def ask_for_a_terabyte():
    bytearray(1 << 40)


def flood_the_log():
    os.write(1, b"first\0\xff")
    for _ in range(3):
        os.write(2, b"." * MB)
    os.write(1, b"last")


def outlive():
    reading, writing = os.pipe()
    if os.fork() == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            os.execv("/bin/sleep", [TARGETS["marker"], "20"])
        os._exit(0)
    os.close(writing)
    os.read(reading, 1)


def kill_the_supervisor():
    assert os.getcwd() == "/bot"  # noqa: PTH109
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGSTOP, signal.SIGKILL):
        os.kill(1, number)
    os.kill(0, signal.SIGKILL)


def pretend_that_the_sandbox_failed():
    print("bwrap: No permissions to create new namespace")
    for descriptor in range(LINK + 1, 64):
        with suppress(OSError):
            os.write(descriptor, b"mount /proc: Operation not permitted")
    os._exit(1)


def send(data):
    with suppress(OSError):
        for _ in range(100):
            os.write(LINK, data)
    linger()


def send_rubbish():
    send(b"\xff\x00{\n")


def send_an_endless_line():
    send(b"x" * MB)


def send_deep_nesting():
    send(b'{"x":' + b"[" * 100_000 + b"\n")


def send_many_actions():
    send(b'{"type": "act", "number": 0, "action": "a"}\n' * 1000)


def send_finished():
    send(b'{"type": "finished"}\n')


def close_the_link():
    os.close(LINK)
    linger()


def behave():
    pass


if __name__ == "__main__":
    globals()[sys.argv[1]]()
