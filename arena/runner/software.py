"""The programs and Python modules that a runner offers bots, and those of them that a bot's files name.

Each is written as `program NAME` or `module NAME`. Both functions block on the disk.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from arena_client.sandbox.bubblewrap import variables
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.host import Build

_LONGEST_SCRIPT = 1 << 18
_WORD = re.compile(r"[\w+-][\w.+-]*")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
_STARTS_PROGRAMS = re.compile(r"subprocess|[pP]open|os\.system|os\.exec|shutil\.which")
_COMMAND = re.compile(r"""["']([\w./+-]+)""")


def offered(environment: Environment) -> frozenset[str]:
    programs = _names_in(variables(environment)["PATH"].split(":"))
    modules = (name.partition(".")[0] for name in _names_in(list(map(str, environment.package_folders))))
    names = [*(f"program {name}" for name in programs), *(f"module {m}" for m in modules if m.isidentifier())]
    return frozenset(filter(str.isprintable, names))


def needed(build: Build, environment: Environment) -> list[str]:
    """It may name too much, which only keeps the bot to runners that have it all."""
    return sorted(offered(environment).intersection(_named(build)))


def _names_in(folders: list[str]) -> Iterator[str]:
    for folder in folders:
        if os.access(folder, os.R_OK | os.X_OK):
            yield from (path.name for path in Path(folder).iterdir() if os.access(path, os.F_OK))


def _named(build: Build) -> Iterator[str]:
    yield from _programs(build.manifest.run)
    for path in build.folder.rglob("*"):
        if path.is_symlink() or not path.is_file():
            continue
        with path.open("rb") as file:
            has_interpreter = file.read(2) == b"#!"
            if not (has_interpreter or path.suffix in (".py", ".sh")):
                continue
            file.seek(0)
            text = file.read(_LONGEST_SCRIPT).decode("utf-8-sig", errors="replace")
        first_line = text.partition("\n")[0] if has_interpreter else ""
        yield from _programs(first_line)
        if path.suffix == ".py" or "python" in first_line:
            yield from _in_python(text)
        elif path.suffix == ".sh" or re.search(r"sh\b", first_line):
            yield from _programs(text)


def _in_python(text: str) -> Iterator[str]:
    for package, several in _IMPORT.findall(text):
        for name in (package or several).split(","):
            yield "module " + re.split(r"[.\s]", name.strip())[0]
    if _STARTS_PROGRAMS.search(text):
        yield from _programs(" ".join(_COMMAND.findall(text)))
    if "STOCKFISH_EXECUTABLE" in text or "trout_bot" in text:
        yield "program stockfish"


def _programs(text: str) -> Iterator[str]:
    return (f"program {word}" for word in _WORD.findall(text))
