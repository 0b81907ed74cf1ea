"""Turns a fresh set of namespaces into one bot's sandbox."""

import errno
import os
import platform
import resource

from arena_client.sandbox import layout
from arena_client.sandbox.inside import kernel, seccomp
from arena_client.sandbox.inside.kernel import MS_BIND, MS_NODEV, MS_NOEXEC, MS_NOSUID, MS_RDONLY, MS_REC
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.orders import Order
from arena_client.submissions.rules import MB

_FILTER = seccomp.filter_for(platform.machine(), kernel.SHARES_NETWORK)
_PLAIN = MS_NOSUID | MS_NODEV
_NO_OVERLAYS = (errno.ENODEV, errno.EINVAL, errno.EPERM, errno.EACCES)
_STACK_BYTES = 8 * MB
_HEAP_PERCENT = 75
# With the 253 of one message, fewer than the 1,024 in transit at which the caller's own would be refused.
_OPEN_FILES = 512


def map_user(user: int, group: int) -> None:
    kernel.set_traceable(True)
    _write("/proc/self/setgroups", "deny")
    _write("/proc/self/uid_map", f"{layout.NOBODY} {user} 1")
    _write("/proc/self/gid_map", f"{layout.NOBODY} {group} 1")
    kernel.set_traceable(False)


def arrange_files(order: Order) -> None:
    kernel.mount("proc", "/proc", "proc", _PLAIN | MS_NOEXEC)
    _write("/proc/sys/user/max_user_namespaces", "0")
    _mount_scratch(order)
    _mount_own_files(order)
    if order.packages:
        kernel.mount(f"{layout.BUILDS}/{order.packages}", layout.PACKAGES, flags=MS_BIND)
    _cover(layout.STAGING)
    _cover(layout.BUILDS)
    _list_processors(order.cores)


def confine(order: Order, cgroup: int | None) -> None:
    """Put this process, and all that it will start, under the bot's limits."""
    if cgroup is not None:
        os.write(cgroup, b"0")
    os.setsid()  # A signal to a process group crosses namespaces.
    os.sched_setaffinity(0, order.cores)
    kernel.set_traceable(True)
    _write("/proc/self/oom_score_adj", "1000")  # If the machine runs short, a bot goes before the server.
    kernel.mount("", "/proc", flags=kernel.MS_REMOUNT | MS_BIND | MS_RDONLY | _PLAIN | MS_NOEXEC)
    _set_rlimits(order.limits)
    _size_heaps(order.limits)
    os.chdir(layout.BOT)
    kernel.drop_capabilities()
    kernel.install_filter(_FILTER)


def _mount_scratch(order: Order) -> None:
    """One file system is behind every folder that can be written to, so they share one limit."""
    limits = order.limits
    # A little more than the limits, so that the supervisor can see that one was passed.
    options = f"size={limits.scratch_bytes + MB},nr_inodes={limits.scratch_files + 64}"
    kernel.mount("tmpfs", layout.STAGING, "tmpfs", _PLAIN, options)
    writable = [layout.SCRATCH, "/dev/shm", *([layout.BOT] if order.task == "build" else [])]
    for index, place in enumerate(writable):
        part = f"{layout.STAGING}/{index}"
        os.mkdir(part)  # noqa: PTH102
        for entry in os.scandir(place):  # An environment may be mounted under /tmp.
            (os.mkdir if entry.is_dir() else os.mknod)(f"{part}/{entry.name}")
            kernel.mount(entry.path, f"{part}/{entry.name}", flags=MS_BIND | MS_REC)
        kernel.mount(part, place, flags=MS_BIND | MS_REC)


def _mount_own_files(order: Order) -> None:
    """The kernel copies a file to the scratch space when it is first changed, and never changes the build."""
    changes, work = f"{layout.STAGING}/changes", f"{layout.STAGING}/work"
    for folder in (changes, work):
        os.mkdir(folder)  # noqa: PTH102
    build, own = f"{layout.BUILDS}/{order.folder}", layout.SOURCE if order.task == "build" else layout.BOT
    options = f"lowerdir={build},upperdir={changes},workdir={work},userxattr"
    try:
        kernel.mount("overlay", own, "overlay", _PLAIN, options)
    except OSError as error:
        if error.errno not in _NO_OVERLAYS:
            raise
        kernel.mount(build, own, flags=MS_BIND)  # Read-only, as all the builds are.


def _list_processors(cores: list[int]) -> None:
    """Libraries start a worker for each one that is online, and size tables by the possible numbers."""
    kernel.mount("tmpfs", layout.PROCESSORS, "tmpfs", _PLAIN)
    own = ",".join(map(str, sorted(cores)))
    for name, listed in (("online", own), ("present", own), ("possible", f"0-{max(cores)}")):
        _write(f"{layout.PROCESSORS}/{name}", f"{listed}\n")
    kernel.mount("", layout.PROCESSORS, flags=kernel.MS_REMOUNT | MS_RDONLY | _PLAIN)


def _size_heaps(limits: Limits) -> None:
    """Java and Node would go by the machine's memory. Options on a bot's command line outrank these."""
    megabytes = limits.memory_bytes // MB
    os.environ["JAVA_TOOL_OPTIONS"] = f"-XX:MaxRAM={megabytes}m -XX:MaxRAMPercentage={_HEAP_PERCENT}"
    os.environ["NODE_OPTIONS"] = f"--max-old-space-size={megabytes * _HEAP_PERCENT // 100}"


def _cover(folder: str) -> None:
    kernel.mount("tmpfs", folder, "tmpfs", MS_RDONLY | _PLAIN)


def _set_rlimits(limits: Limits) -> None:
    for kind, most in (
        # The supervisor counts too, and one more lets it see that the limit was passed.
        (resource.RLIMIT_NPROC, limits.processes + 2),
        # This counts memory that is only reserved, such as each thread's stack, so it has to be loose.
        (resource.RLIMIT_DATA, 2 * limits.memory_bytes + limits.processes * _STACK_BYTES),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_SIGPENDING, 256),
        (resource.RLIMIT_MEMLOCK, 1 << 16),
        (resource.RLIMIT_CORE, 1),  # At 0 the kernel would still pipe the dump to the machine's collector.
        (resource.RLIMIT_NICE, 0),
        (resource.RLIMIT_RTPRIO, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (value, value))


def _write(path: str, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o444)
    try:
        os.write(descriptor, text.encode())
    finally:
        os.close(descriptor)
