"""The Python, the packages and the programs that bots are given."""

import importlib.metadata
import json
import platform
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from arena_client.sandbox.outcomes import SandboxUnavailable

_PARTS_OF_A_PREFIX = ("bin", "include", "lib", "lib64", "pyvenv.cfg")
_QUESTION = (
    "import json, platform, sys; print(json.dumps([platform.python_version(), sys.base_prefix, sys.path]))"
)


@dataclass(frozen=True)
class Environment:
    python: Path
    python_version: str
    paths: tuple[Path, ...]
    """What is mounted besides the system's programs."""
    package_folders: tuple[Path, ...]
    mounts: tuple[Path, ...] = ()
    """More paths that an admin shows to bots."""
    package_source: str = ""
    """The folder's absolute path or the index's URL from which bots' requirements are installed, if any."""

    @classmethod
    def default(cls) -> "Environment":
        """Arena's own. The folders of editable installs, and whatever else lies in a prefix, are left out."""
        packages = _package_folders(sys.path)
        paths = (*_parts(sys.prefix), *_parts(sys.base_prefix), *packages)
        return cls(Path(sys.executable), platform.python_version(), paths, packages)

    @classmethod
    def at(cls, folder: Path) -> "Environment":
        """The whole of a virtual or conda environment that an admin prepared. Blocks on its Python."""
        folder = folder.resolve()
        python = folder / "bin" / "python"
        try:
            answer = subprocess.run([python, "-I", "-c", _QUESTION], capture_output=True, check=True, env={})
            version, base_prefix, path = json.loads(answer.stdout)
        except (OSError, subprocess.CalledProcessError, ValueError):
            raise SandboxUnavailable(
                f"{folder} is not an environment: {python} does not run. "
                "Make one with `python3 -m venv`, and install arena-client in it."
            ) from None
        return cls(python, version, (folder, *_parts(base_prefix)), _package_folders(path))

    def packages(self) -> dict[str, str]:
        """Each package's version, in order of name. Blocks on the disk."""
        found = importlib.metadata.distributions(path=[str(folder) for folder in self.package_folders])
        # Of two copies, the first on the path is the one that is imported.
        versions = {(about := one.metadata)["Name"]: about["Version"] for one in reversed(list(found))}
        return {name: versions[name] for name in sorted(filter(None, versions), key=str.lower)}


def _parts(prefix: str) -> list[Path]:
    return [path for name in _PARTS_OF_A_PREFIX if (path := Path(prefix, name)).exists()]


def _package_folders(path: Iterable[str]) -> tuple[Path, ...]:
    folders = (Path(entry).absolute() for entry in dict.fromkeys(path))
    return tuple(f for f in folders if f.name in ("site-packages", "dist-packages") and f.is_dir())
