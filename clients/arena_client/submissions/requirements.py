"""A submission's `requirements.txt`, of which only packages' names, extras and versions are taken."""

import codecs
import re
from collections.abc import Mapping
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena_client.submissions.rules import BadSubmission
from arena_client.submissions.sources import list_zip

REQUIREMENTS_NAME = "requirements.txt"
_LONGEST = 32_768
_OWN = ("arena-client", "arena-ladder")
_FILE_ENDINGS = (".whl", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".txt")
_VERSIONS = re.compile(r"[\w.*+!<>=~,-]*", re.ASCII)


def read_requirements(archive: Path, python_version: str) -> list[Requirement]:
    """Those of a submission's zip that apply to this Python on this machine. Blocks on the disk."""
    content = b""
    with list_zip(archive) as found:
        for member in found.unwrapped().members:
            if member.path == REQUIREMENTS_NAME:
                with member.open() as file:
                    content = file.read(_LONGEST + 1)
    if len(content) > _LONGEST:
        raise BadSubmission(f"{REQUIREMENTS_NAME} is longer than {_LONGEST:,} bytes. List fewer packages.")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # As PowerShell writes it.
    lines = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").splitlines()
    python = {"python_full_version": python_version, "python_version": python_version.rpartition(".")[0]}
    wanted = (_read_line(number, line, python) for number, line in enumerate(lines, 1))
    return [each for each in wanted if each and each.name not in _OWN]


def _read_line(number: int, line: str, python: dict[str, str]) -> Requirement | None:
    if not (text := re.sub(r"(^|\s)#.*", "", line).strip()):
        return None
    try:
        wanted = Requirement(text)
        if not (wanted.url or wanted.name.endswith(_FILE_ENDINGS)) and _VERSIONS.fullmatch(
            str(wanted.specifier)
        ):
            applies = wanted.marker is None or wanted.marker.evaluate(python)
            wanted.name, wanted.marker = canonicalize_name(wanted.name), None
            return wanted if applies else None
    except (ValueError, KeyError, RecursionError):
        pass
    raise BadSubmission(
        f"Line {number} of {REQUIREMENTS_NAME} is {text[:100]!r}. Options, URLs, paths and other files"
        " are not allowed. Remove that line, or write only a package and its version, such as numpy>=2."
    )


def unmet(requirements: list[Requirement], installed: Mapping[str, str]) -> list[Requirement]:
    """Those that the installed packages do not meet."""
    versions: dict[str, str] = {canonicalize_name(name): version for name, version in installed.items()}
    return [
        each
        for each in requirements
        if not (version := versions.get(each.name)) or not each.specifier.contains(version, prereleases=True)
    ]
