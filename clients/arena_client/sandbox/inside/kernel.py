"""The system calls that Python's library lacks."""

import ctypes
import os
import platform
import signal
from pathlib import Path

from arena_client.sandbox import layout

NEW_NAMESPACES = 0x7E020000
"""The flags of `clone` for new mount, cgroup, UTS, IPC, user, PID and network namespaces."""
SHARES_NETWORK = Path(layout.SHARED_NETWORK).exists()
MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC = 1, 2, 4, 8
MS_REMOUNT, MS_BIND, MS_REC = 32, 4096, 16384

_CLONE = {"x86_64": 56, "aarch64": 220}[platform.machine()]
_CLONE_NEWNET = 0x40000000
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 4, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522

# PyDLL keeps the interpreter's lock during a call, as a fork has to.
_libc = ctypes.PyDLL(None, use_errno=True)
_libc.mount.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_char_p]
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_libc.syscall.argtypes = [ctypes.c_long] * 6
_capset = _libc.capset


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def fork_into_new_namespaces() -> int:
    """Like `os.fork`, for a process with one thread. The child is process 1, with every capability there."""
    namespaces = NEW_NAMESPACES & ~_CLONE_NEWNET if SHARES_NETWORK else NEW_NAMESPACES
    return _checked(_libc.syscall(_CLONE, namespaces | signal.SIGCHLD, 0, 0, 0, 0), "new namespaces")


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    result = _libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())
    _checked(result, f"mount {target}")


def set_traceable(traceable: bool) -> None:
    """Whether other processes of this user may trace this one, and whether it owns its files in /proc."""
    _checked(_libc.prctl(_PR_SET_DUMPABLE, traceable, 0, 0, 0), "prctl")


def drop_capabilities() -> None:
    """Give up every capability, for good."""
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl")
    _checked(_capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()), "capset")


def install_filter(instructions: bytes) -> None:
    program = _FilterProgram(len(instructions) // 8, instructions)
    _checked(_libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0), "seccomp")


def read_short(path: str) -> bytes:
    """A file of /proc that fits in a page. Python's file objects would cost more than the reading."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)


def _checked(result: int, what: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")
    return result
