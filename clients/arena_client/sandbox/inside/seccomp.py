"""The system calls that a bot may not make, as a classic BPF program."""

import errno
import mmap
import signal
import socket
import struct

from arena_client.sandbox.inside.kernel import NEW_NAMESPACES

MACHINES = ("x86_64", "aarch64")
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
NUMBERS = {
    "add_key": (248, 217),
    "bind": (49, 200),
    "bpf": (321, 280),
    "clone": (56, 220),
    "clone3": (435, 435),
    "connect": (42, 203),
    "fanotify_init": (300, 262),
    "fcntl": (72, 25),
    "inotify_init1": (294, 26),
    "inotify_init": (253, None),
    "io_setup": (206, 0),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mmap": (9, 222),
    "modify_ldt": (154, None),
    "mq_open": (240, 180),
    "msgget": (68, 186),
    "perf_event_open": (298, 241),
    "pidfd_send_signal": (424, 424),
    "prctl": (157, 167),
    "prlimit64": (302, 261),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "semget": (64, 190),
    "setns": (308, 268),
    "setpriority": (141, 140),
    "setsockopt": (54, 208),
    "shmget": (29, 194),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "syslog": (103, 116),
    "tgkill": (234, 131),
    "timer_create": (222, 107),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
    "vmsplice": (278, 75),
}
"""Each call's number on each of `MACHINES`."""

# These seem not to exist, so that libraries fall back on other ways.
_ABSENT = (
    # They hold memory that no process is charged for.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open", "vmsplice"),
    # They keep state, or draw on an allowance, outside the namespaces.
    *("add_key", "keyctl", "request_key", "inotify_init", "inotify_init1", "fanotify_init", "io_setup"),
    # Its threads can run on other cores, and its requests pass no filter.
    "io_uring_setup",
    # A filter cannot read the flags of the one, or the signal of the other.
    *("clone3", "timer_create"),
    # No bot needs them, and each opens much of the kernel.
    *("bpf", "perf_event_open", "userfaultfd", "syslog", "setns", "unshare"),
    *("ptrace", "process_vm_readv", "process_vm_writev", "modify_ldt"),
)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_X32_CALLS = 0x40000000
_SOCKET_TYPE_BITS = 0xF
_F_SETSIG, _PR_SET_PDEATHSIG, _EXIT_SIGNAL_BITS = 10, 1, 0xFF


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _argument(index: int) -> bytes:
    return _step(_LOAD, _ARGUMENTS_OFFSET + 8 * index)


def _answer(error: int) -> bytes:
    """Skip the call. With an error of 0, it seems to have worked."""
    return _step(_RETURN, 0x00050000 | error)


_ALLOW, _KILL = _step(_RETURN, 0x7FFF0000), _step(_RETURN, 0x80000000)


def _one_of(values: list[int], then: bytes, otherwise: bytes) -> list[bytes]:
    tests = [_step(_IF_EQUAL, value, len(values) - index) for index, value in enumerate(values)]
    return [*tests, otherwise, then]


def _only_if(index: int, value: int) -> list[bytes]:
    """Allow the call unless this argument has this value."""
    return [_argument(index), _step(_IF_EQUAL, value, 1), _ALLOW]


def _no_sigcont(index: int) -> list[bytes]:
    """With this signal, a bot could run while it is stopped for another bot's turn."""
    return [_argument(index), *_one_of([signal.SIGCONT], _answer(errno.EPERM), _ALLOW)]


def _rules() -> dict[str, list[bytes]]:
    refuse = _answer(errno.EPERM)
    families: list[int] = [socket.AF_UNIX, socket.AF_INET, socket.AF_INET6]
    shared_anonymous = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    # Other families are not all confined by a network namespace. AF_VSOCK reaches a virtual machine's host.
    sockets = [_argument(0), *_one_of(families, _ALLOW, _answer(errno.EAFNOSUPPORT))]
    return {
        **{name: [_answer(errno.ENOSYS)] for name in _ABSENT},
        # Some engines exit if this fails.
        "sched_setaffinity": [_answer(0)],
        # At a low priority, a bot on a busy machine could wait for a core, off its clock, for hours.
        **{name: [_answer(0)] for name in ("setpriority", "sched_setscheduler", "sched_setattr")},
        "clone": [
            *(_argument(0), _step(_IF_ANY_BIT, NEW_NAMESPACES, 0, 1), refuse),
            *(_step(_AND, _EXIT_SIGNAL_BITS), *_one_of([signal.SIGCONT], refuse, _ALLOW)),
        ],
        **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), _no_sigcont(1)),
        **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), _no_sigcont(2)),
        "fcntl": [*_only_if(1, _F_SETSIG), *_no_sigcont(2)],
        "prctl": [*_only_if(0, _PR_SET_PDEATHSIG), *_no_sigcont(1)],
        # Lowering the supervisor's limits would end it, and that would pass for the runner's failure.
        "prlimit64": [_argument(0), *_one_of([1], refuse, _ALLOW)],
        # Such memory stays in use when its pages are unmapped, and then no process is charged for it.
        "mmap": [_argument(3), _step(_AND, shared_anonymous), *_one_of([shared_anonymous], refuse, _ALLOW)],
        "socket": sockets,
        "socketpair": sockets,
        # The supervisor charges each socket for a buffer of the default size.
        "setsockopt": [
            *_only_if(1, socket.SOL_SOCKET),
            *(_argument(2), *_one_of([socket.SO_SNDBUF], _answer(0), _ALLOW)),
        ],
    }


def _rules_for_a_shared_network() -> dict[str, list[bytes]]:
    """Only connected pairs are left. A pair for datagrams could still send to any address."""
    refuse = _answer(errno.EPERM)
    connected: list[int] = [socket.SOCK_STREAM, socket.SOCK_SEQPACKET]
    return {
        **{name: [refuse] for name in ("socket", "bind", "connect")},
        "socketpair": [
            *(_argument(0), _step(_IF_EQUAL, socket.AF_UNIX, 1), refuse),
            *(_argument(1), _step(_AND, _SOCKET_TYPE_BITS), *_one_of(connected, _ALLOW, refuse)),
        ],
    }


def filter_for(machine: str, shares_network: bool = False) -> bytes:
    rules = _rules() | (_rules_for_a_shared_network() if shares_network else {})
    column = MACHINES.index(machine)
    # A 32-bit call has other numbers, and would get round every rule.
    steps = [_step(_LOAD, _ARCH_OFFSET), _step(_IF_EQUAL, _AUDIT_ARCH[column], 1), _KILL]
    steps += [_step(_LOAD, _NUMBER_OFFSET), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), _answer(errno.ENOSYS)]
    for name, rule in rules.items():
        if (number := NUMBERS[name][column]) is not None:
            steps += [_step(_IF_EQUAL, number, 0, len(rule)), *rule]
    return b"".join([*steps, _ALLOW])
