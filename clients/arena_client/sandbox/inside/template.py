"""The template's program: import what bots need, then fork a supervisor for each request.

Its arguments are more modules to import. It reads nothing about any game, so no fork can find anything
of another in its memory.
"""

import gc
import importlib
import inspect
import os
import signal
import socket
import sys
from contextlib import suppress

from arena_client.sandbox import layout
from arena_client.sandbox.inside import kernel, supervisor

_PRELOADED = (
    *("arena_client.rbc", "arena_client.typed.chess", "arena_client.typed.any_game"),
    *("arena_client.programs.uci", "arena_client.programs.json_lines"),
)


def _become_nobody() -> None:
    # bubblewrap covers parts of root's /proc, and a namespace can mount its own only if none is covered.
    kernel.mount("proc", "/proc", "proc", kernel.MS_NOSUID | kernel.MS_NODEV | kernel.MS_NOEXEC)
    os.setgroups([])
    os.setresgid(*[layout.NOBODY] * 3)
    os.setresuid(*[layout.NOBODY] * 3)


def _reap(*_: object) -> None:
    """Unlike ignoring the signal, this adds each game's CPU time to the caller's accounts."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _serve(requests: socket.socket) -> None:
    user, group = os.getuid(), os.getgid()
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        requests.send(b"!")
        try:
            if kernel.fork_into_new_namespaces() == 0:
                try:
                    requests.detach()
                    supervisor.supervise(user, group, *descriptors)
                finally:
                    os._exit(0)
        except OSError as error:
            with suppress(OSError):
                os.write(descriptors[0], str(error).encode())
        for descriptor in descriptors:
            os.close(descriptor)


def main() -> None:
    if os.getuid() == 0:
        _become_nobody()
    kernel.drop_capabilities()
    for name in (*_PRELOADED, *sys.argv[1:]):
        with suppress(ImportError):
            importlib.import_module(name)
    inspect.signature(len)  # The first call compiles the tokenizer, which each game would do again.
    # The signals that the caller ignores or blocks are inherited, and must not differ between runners.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)  # Process 1 gets no signal for which it has no handler.
    signal.signal(signal.SIGCHLD, _reap)
    os.umask(0o022)
    gc.freeze()  # Collections in a fork would otherwise copy every page.
    requests = socket.socket(fileno=sys.stdin.fileno())
    requests.send(b"!")
    _serve(requests)


if __name__ == "__main__":
    main()
    os._exit(0)
