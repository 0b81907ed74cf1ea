"""The bubblewrap command that starts the template."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import arena_client
from arena_client.sandbox import layout
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.outcomes import SandboxUnavailable
from arena_client.sandbox.start_failures import sysctl

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64")
# What compilers and runtimes need of /etc. None of it is secret.
_SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "mono", "R"),
    *("java-*", "java", "crypto-policies"),
)
_ACCOUNTS = {
    "passwd": f"nobody:x:{layout.NOBODY}:{layout.NOBODY}:nobody:{layout.SCRATCH}:/bin/sh\n",
    "group": f"nobody:x:{layout.NOBODY}:\n",
}
_NOT_PROGRAMS = ("/usr/etc", "/usr/home", "/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/games:/usr/games"
_OLDEST_KERNEL = (5, 14)  # From which processes are counted for each user namespace, not for each user.
_OWN_BUBBLEWRAP = "/usr/local/lib/arena/bwrap"  # The copy that deploy/arena-bwrap.apparmor applies to.
_PACKAGE = Path(arena_client.__file__).resolve().parent


def find_bubblewrap() -> str:
    """The program's path. Raises `SandboxUnavailable` if this machine cannot have a sandbox."""
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise SandboxUnavailable("The sandbox needs Linux, on x86-64 or ARM64. On Windows, WSL 2 will do.")
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < _OLDEST_KERNEL:
        raise SandboxUnavailable(f"The sandbox needs Linux 5.14 or later, and this is {platform.release()}.")
    if (program := shutil.which(_OWN_BUBBLEWRAP) or shutil.which("bwrap")) is None:
        raise SandboxUnavailable(
            "The sandbox needs bubblewrap, and there is no bwrap on the PATH. "
            "Install it, as with `apt install bubblewrap` or `dnf install bubblewrap`."
        )
    return program


def has_network_namespaces() -> bool:
    """Some clusters allow none. A bot's filter then refuses every socket that could reach another."""
    return sysctl("user.max_net_namespaces") != "0"


def template_command(environment: Environment, builds: Path, hidden: Iterable[Path]) -> list[str]:
    """Also writes the files that name the sandbox's user, beside `builds`."""
    command = [find_bubblewrap(), "--as-pid-1", "--new-session", "--hostname", "sandbox"]
    command += [f"--unshare-{name}" for name in ("pid", "ipc", "uts", "cgroup")]
    command += ["--unshare-net"] if has_network_namespaces() else ["--dir", layout.SHARED_NETWORK]
    if os.geteuid() == 0:
        # In a user namespace it would still be root to the kernel. The template becomes `nobody` instead,
        # after bubblewrap has mounted what only root can reach.
        command += ["--cap-drop", "ALL"]
        for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SYS_ADMIN"):
            command += ["--cap-add", capability]
    else:
        command += ["--unshare-user"]
    for folder in (layout.BOT, layout.SCRATCH, layout.SOURCE, layout.STAGING, layout.PROCESSORS, "/dev/shm"):
        command += ["--dir", folder]
    command += ["--dir", layout.PACKAGES]
    command += ["--dir", str(Path(layout.KAGGLE_BOT).parent), "--symlink", layout.BOT, layout.KAGGLE_BOT]
    command += _programs(environment, hidden)
    for name, text in _ACCOUNTS.items():
        (file := builds.with_name(name)).write_text(text)
        file.chmod(0o644)
        command += ["--dir", "/etc", "--ro-bind", str(file), f"/etc/{name}"]
    command += ["--dir", layout.CLIENT, "--ro-bind", str(_PACKAGE), f"{layout.CLIENT}/{_PACKAGE.name}"]
    command += ["--ro-bind", str(builds), layout.BUILDS, "--proc", "/proc", *_devices()]
    command += ["--remount-ro", "/", "--chdir", layout.CLIENT]
    return [*command, str(environment.python), "-m", "arena_client.sandbox.inside.template"]


def variables(environment: Environment) -> dict[str, str]:
    """All the environment variables that a bot has."""
    path = f"{environment.python.parent}:{_SYSTEM_PATH}"
    fixed = {
        "PATH": path,
        "HOME": layout.SCRATCH,
        "TMPDIR": layout.SCRATCH,
        "USER": "nobody",
        "LANG": "C.UTF-8",
        "PYTHONPATH": ":".join([layout.CLIENT, *map(str, environment.package_folders)]),
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",  # It would take scratch space, and be gone by the next game.
        "OMP_NUM_THREADS": "1",
    }
    if stockfish := shutil.which("stockfish", path=path):
        fixed["STOCKFISH_EXECUTABLE"] = stockfish  # Where reconchess's TroutBot looks.
    return fixed


def _programs(environment: Environment, hidden: Iterable[Path]) -> list[str]:
    """The arguments that mount the system and the environment, with whatever is private in them covered."""
    system = [path for name in _SYSTEM if (path := Path("/", name)).exists()]
    links = {path: path.resolve() for path in system if path.is_symlink()}
    settings = [path for pattern in _SYSTEM_SETTINGS for path in Path("/etc").glob(pattern)]
    given = (*environment.paths, *environment.mounts)
    wanted = {*system, *settings, *given, *(path.resolve() for path in given)}
    shown = {path for path in wanted if path.exists() and not _is_within(path, links)}
    private = {path.resolve() for path in (*hidden, *_always_private()) if os.path.exists(path)}  # noqa: PTH110
    covers = {
        mount / path.relative_to(mount.resolve())
        for mount in shown
        for path in private
        if path.is_relative_to(mount.resolve())
    }
    # A folder that an outer mount shows already needs none of its own.
    mounts = {path for path in shown if not _is_within(path, shown - {path}) or _is_within(path, covers)}
    links |= {
        hop: hop.resolve() for hop in _hops(environment.python) if not _is_within(hop, [*shown, *links])
    }

    steps = [(path, ["--ro-bind", str(path), str(path)]) for path in mounts]
    for path in covers:
        steps.append(
            (path, ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)])
        )
    steps += [(path, ["--symlink", str(target), str(path)]) for path, target in links.items()]
    arguments = []
    for path, words in sorted(steps, key=lambda step: step[0]):
        # Only their owner can enter the folders that bubblewrap makes unasked.
        arguments += ["--dir", str(path.parent), *words]
    return arguments + [word for path in covers if path.is_dir() for word in ("--remount-ro", str(path))]


def _always_private() -> Iterator[Path]:
    yield from map(Path, _NOT_PROGRAMS)
    yield Path(os.path.expanduser("~"))  # noqa: PTH111 (never raises)
    if _PACKAGE.parent.name == "clients":
        yield _PACKAGE.parents[1]  # The checkout of an editable install.


def _is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _hops(path: Path) -> Iterator[Path]:
    """Each link on the way from a virtual environment's Python to the real one."""
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))
    if path != path.resolve():
        yield path


def _devices() -> list[str]:
    arguments = []
    # /dev/full also reads as zeros, but cannot be mapped as shared memory, which no process is charged for.
    for name, device in [*((name, name) for name in ("null", "full", "random", "urandom")), ("zero", "full")]:
        arguments += ["--dev-bind", f"/dev/{device}", f"/dev/{name}"]
    for name, target in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")]:
        arguments += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]
    return arguments
