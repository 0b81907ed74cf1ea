"""Which of a machine's paths an admin may show to bots."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from arena_client.sandbox import layout
from arena_client.sandbox.outcomes import SandboxUnavailable

# The kernel's and services' own files, Arena's tokens, and the places that the sandbox fills itself.
_RESERVED = ("/proc", "/sys", "/dev", "/run", "/etc/arena", "/etc/passwd", "/etc/group", layout.BOT)


def check_mounts(mounts: Iterable[Path], hidden: Iterable[Path]) -> None:
    """Raise `SandboxUnavailable` for one that is missing, or that is, holds or lies in anything private."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (never raises)
    private = [path.resolve() for path in (*map(Path, _RESERVED), *hidden, home) if path != Path("/")]
    scratch = [
        Path(layout.SCRATCH),
        Path(tempfile.gettempdir()).resolve(),
    ]  # Other runners' builds are there.
    for mount in mounts:
        for path in (Path(os.path.normpath(mount)), Path(os.path.realpath(mount))):
            clashes = [each for each in private if path.is_relative_to(each)]
            if clashes := clashes or [each for each in (*private, *scratch) if each.is_relative_to(path)]:
                raise SandboxUnavailable(
                    f"hosting.mounts has {mount}, but bots may not see {clashes[0]}."
                    " Put what they need in a folder of its own, such as one in /opt."
                )
        if not (os.path.isdir(mount) or os.path.isfile(mount)):  # noqa: PTH112, PTH113 (never raise)
            raise SandboxUnavailable(
                f"hosting.mounts has {mount}, which is no file or folder on this machine. Put it there."
            )
