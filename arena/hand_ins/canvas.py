"""Takes off the endings that Canvas adds to a file's name when a student has uploaded that name before."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_BEFORE_EXTENSION = r"(?=(?:(?:\.[A-Za-z][A-Za-z0-9]*)*\.[A-Za-z0-9]*)?$)"
_ADDED = re.compile(rf"(?<=.)-(?:[1-7]|{_UUID}){_BEFORE_EXTENSION}")
_NUMBERS = re.compile(rf"(?:-{_UUID}|-\d+)+{_BEFORE_EXTENSION}")
_MOST_READ = 1 << 20


def original_names(files: Mapping[str, Path]) -> dict[str, str]:
    """The name that its author gave each of one hand-in's files. Blocks on the disk.

    An ending may be the author's own. It stays if the code uses it, or if the file is one of a series.
    """
    series = Counter(_NUMBERS.sub("", name) for name in files)
    plain = {name: _ADDED.sub("", name) for name in files}
    takers = Counter(plain.values())
    code = b"\n".join(map(_text, files.values())) if any(plain[name] != name for name in files) else b""

    def original(name: str) -> str:
        if takers[plain[name]] > 1 or name.encode() in code:
            return name
        in_series = series[plain[name]] > 1 and not re.search(_UUID, name)
        return name if in_series and plain[name].encode() not in code else plain[name]

    return {name: original(name) for name in files}


def _text(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(_MOST_READ)
    return b"" if b"\0" in start else start
