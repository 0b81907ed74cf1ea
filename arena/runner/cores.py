"""Chooses the cores that a runner's bots get, and how many slots each has."""

import math
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import structlog

from arena_client.sandbox.host import usable_cores

log = structlog.get_logger()

_CGROUPS = Path("/sys/fs/cgroup")


def choose_slots(wanted: int | None, claims: ExitStack) -> dict[int, int]:
    """The slots of each core, by its number. Other runners keep off these cores until `claims` is closed."""
    usable = usable_cores()
    count = min(len(usable), _quota() or len(usable))
    slots = max(2, count) if wanted is None else min(wanted, 2 * count)
    if wanted and wanted > slots:
        log.warning("a core has at most two slots, so there are fewer than were asked for", slots=slots)
    count = min(count, slots)
    cores: list[int] = []
    # The machine's own work tends to fall on its first cores.
    for core in reversed(usable):
        if len(cores) < count and _claim(core, claims):
            cores.append(core)
    if 2 * len(cores) < slots:
        shared = [core for core in usable if core not in cores][: math.ceil(slots / 2) - len(cores)]
        log.warning("another runner uses these cores too, so their bots can slow each other", cores=shared)
        cores += shared
    return {core: 2 if place < slots - len(cores) else 1 for place, core in enumerate(sorted(cores))}


def _quota() -> int | None:
    """The whole cores' worth of time that the cgroups allow, which is how Kubernetes limits a container."""
    quotas = []
    with suppress(OSError):
        own = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip().lstrip("/")
        for folder in (Path(own), *Path(own).parents):
            with suppress(OSError, ValueError):
                allowed, period = map(int, (_CGROUPS / folder / "cpu.max").read_text().split())
                quotas.append(max(1, allowed // period))
    return min(quotas, default=None)


def _claim(core: int, claims: ExitStack) -> bool:
    """An abstract socket's name is given up by the kernel, however its process ends."""
    claim = claims.enter_context(socket.socket(socket.AF_UNIX))
    with suppress(OSError):
        claim.bind(f"\0arena-runner-core-{core}")
        return True
    return False
