"""Says what an author can do about a failure in the sandbox, from its words and the submission's files."""

import importlib.util
import os
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from arena_client.programs.command_line import MAC_STARTS
from arena_client.sandbox.layout import BOT, SCRATCH
from arena_client.sandbox.outcomes import SandboxReport

TRY_IT = "`arena-bot submit PATH --check` tries it on your own machine."
_END_LETTERS = 3000
_RAISE = "or ask an admin of the server to raise hosting."
_LIMITS = {
    "memory": f"Use less memory, as with smaller tables, {_RAISE}memory_mb.",
    "processes": f"Start fewer processes and threads, {_RAISE}processes.",
    "scratch": f"Write less, as with shorter logs, {_RAISE}scratch_mb.",
    "time": f"Build only what the bot needs, {_RAISE}build_seconds.",
    "turn": "Remove whatever keeps its processes running when they are stopped.",
}
_MOUNT = "ask an admin of the server to show it to bots with hosting.mounts"
_REBUILD = 'Submit its source, with a line such as build = "make" in arena-bot.toml'
_PROCESSORS = {3: "i686", 40: "armv7l", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
_CANNOT_START = re.compile(
    r"format error|not executable|Permission denied|cannot execute|ELF|shared object|could not be started"
    r"|not found|file format|Syntax error|No such file"
)
_BAD_IMPORT = re.compile(r"(?:module|from|named) '(\w+)(?:\.[\w.]+)?'")
_MISSING_MODULE = re.compile(r"No module named '?(\w+)")
_MISSING_PROGRAM = re.compile(
    r"There is no program (\S+?)\.?(?:\s|$)|: ([^\s:]+): (?:command )?not found"
    r"|make\S*: ([^\s:]+): No such file"
)
_MISSING_PATH = re.compile(
    r"(?:No such file or directory: |No \w+ executable found at )['\"]([^'\"\n]+)"
    r"|There is no file (\S+)\.(?:\s|$)|FileNotFoundException: (\S+)|can't open file '([^']+)"
)
_BY_WORDS = {
    r"Network is unreachable|name resolution|[Cc]ould ?n.t resolve host|UnknownHost|service not known": (
        "Bots and builds have no network. Put what it downloads in the submission, as `cargo vendor` does,"
        f" or {_MOUNT}."
    ),
    r"no matching package named|error: package [\w.]+ does not exist": (
        "The build needs a library that it cannot download. Put that in the submission, as a jar or with"
        f" `cargo vendor`, or {_MOUNT}."
    ),
    r"Read-only file system": (
        f"A bot can write only in its own folder, if the runner has overlayfs, and in {SCRATCH}."
        f" Write in {SCRATCH}."
    ),
    r"GLIBC\w*_[\d.]+' not found|UnsupportedClassVersion|SIGILL|Illegal instruction": (
        f"It was built for a newer system or another processor. {_REBUILD}."
    ),
    r"cannot open shared object|\.h(pp)?: No such file": (
        f"It needs a library that the server lacks. Put that in the submission, or {_MOUNT}."
    ),
    r"(unrecognized|unknown|bad value|invalid).{0,40}-m\w+|intrin\.h": (
        f"It is written for another processor than the server's {platform.machine()}."
        " Remove the options and instructions that are only for that one."
    ),
    r"CUDA|NVIDIA": 'Bots have no GPU. Use the processor, as with torch.load(path, map_location="cpu").',
    r"EOF when reading a line": (
        'Nobody types for a hosted bot. Remove input(), or put it under `if __name__ == "__main__":`.'
        ' A chess engine needs run = "uci:python FILE" in arena-bot.toml.'
    ),
    r"os\.environ|environment variable": (
        "A hosted bot has none of your environment variables. Give each a default in the code."
    ),
    r"no display name|No available video device": "Bots have no screen. Remove what opens a window.",
    r"SystemExit": 'It exits too soon. Put a script\'s own work under `if __name__ == "__main__":`.',
    r"was not ready|did not answer": "Have it do less before it answers, and flush each line that it prints.",
    r"No targets specified|No rule to make|could not find `Cargo.toml`": (
        "The build's command does not fit these files. Give your own `build` and `run` in arena-bot.toml."
    ),
}


def advice_for(report: SandboxReport, folder: Path, command: str) -> str:
    """What to do about the failure of a command in that folder. Blocks on the disk.

    The bot wrote the report's words, so they are only compared with the folder's files, and never opened.
    """
    if report.limit:
        return _LIMITS[report.limit]
    files = {
        path.relative_to(folder).as_posix(): path
        for parent, _, names in os.walk(folder)
        for path in (Path(parent, name) for name in sorted(names))
    }
    # What it printed may be about something that it survived, so its failure is read first.
    for text in (f"{report.failure}\n{report.traceback}", report.output):
        # Python's cause comes last, and a compiler's first.
        ends = text if len(text) <= 2 * _END_LETTERS else f"{text[:_END_LETTERS]}\n{text[-_END_LETTERS:]}"
        if advice := next(_causes(ends, files, command), None):
            return advice
    if "does not work as a UCI engine" in report.traceback + report.output:
        return f"Have it answer `uci` with `uciok` when it is started, and submit again. {TRY_IT}"
    return f"Mend the fault that is shown above, and submit again. {TRY_IT}"


def advice_for_verdict(failure: str) -> str:
    """What to do about a check's game that the referee ended."""
    if "ran out of time" in failure:
        return f"Have it think for less time, and keep to the seconds that it is given. {TRY_IT}"
    return f"Have it choose only actions that the game allows. {TRY_IT}"


def _causes(text: str, files: dict[str, Path], command: str) -> Iterator[str]:
    words = set(re.findall(r"[\w.+-]+", f"{command} {text}"))
    for name, path in files.items():
        if path.name in words and (advice := _unusable(name, path, text, command)):
            yield advice
    scripts = {path.stem: name for name, path in files.items() if path.suffix == ".py"}
    for module in _BAD_IMPORT.findall(text):
        if module in scripts and _is_a_library(module):
            yield f"{scripts[module]} has the name of the module {module}, so one hides the other. Rename it."
    for module in _MISSING_MODULE.findall(text)[::-1]:
        if module in scripts:
            yield f"{scripts[module]} is not where Python looks for it. Put it beside the bot's own file."
        yield (
            f"The module {module} is missing. If it is yours, put it in the submission. If it is a package's,"
            " list that package in a requirements.txt in the top folder. It is installed if an admin of the"
            " server has set hosting.packages, for which --check takes --packages."
        )
    yield from (advice for pattern, advice in _BY_WORDS.items() if re.search(pattern, text))
    yield from (_missing("".join(groups), files) for groups in _MISSING_PATH.findall(text)[::-1])
    for program in map("".join, _MISSING_PROGRAM.findall(text)):
        if "/" in program or program in files:
            yield _missing(program, files)
        yield f"The server has no {program} for bots. Use another program, or {_MOUNT}."


def _unusable(name: str, path: Path, text: str, command: str) -> str | None:
    with path.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"version https://git-lfs"):
        return f"{name} is only Git LFS's pointer to a file. Run `git lfs pull`, and submit the file itself."
    # Python itself does not mind them.
    is_started = start.startswith(b"#!") and (path.suffix != ".py" or f"./{name}" in command)
    if (is_started or path.suffix == ".sh") and start.partition(b"\n")[0].endswith(b"\r"):
        return f"{name} has Windows line endings. Save it with Unix ones (LF), as `dos2unix` does."
    system = "macOS" if start.startswith(MAC_STARTS) else "Windows" if start.startswith(b"MZ") else None
    if start.startswith(b"\x7fELF"):
        processor = _PROCESSORS.get(int.from_bytes(start[18:20], "little"), "another processor")
        if processor != platform.machine() and platform.machine() in _PROCESSORS.values():
            system = f"Linux on {processor}"
    if system and _CANNOT_START.search(text):
        here = f"Linux on {platform.machine()}"
        return f"{name} was built for {system}, and bots run on {here}. {_REBUILD}, or a program for {here}."
    if f"{path.name} is not executable" in text:
        return f"{name} is not a program. Start it with a line such as #!/bin/sh, or name its interpreter."
    return None


def _is_a_library(module: str) -> bool:
    return module in sys.stdlib_module_names or any(
        "-packages" in str(spec.origin)
        for spec in [module.isidentifier() and module != "__main__" and importlib.util.find_spec(module)]
        if spec
    )


def _missing(wanted: str, files: dict[str, Path]) -> str:
    inside = wanted.removeprefix(f"{BOT}/").removeprefix("./")
    last = PurePosixPath(inside.replace("\\", "/")).name.casefold()
    if twin := next((name for name, path in files.items() if path.name.casefold() == last), None):
        return (
            f"The submission has {twin}, which was not found as {wanted}. Write ./{twin}, with the same"
            " capitals and with forward slashes. A bot runs in the submission's top folder."
        )
    if re.match(r"[A-Za-z]:|/(Users|home)/|.*\.exe$", wanted):
        return (
            f"{wanted} is on your own machine. Submit the file (a program must be for Linux) and name it by"
            f" a path from the top folder, or {_MOUNT}. If the server has Stockfish, the variable"
            " STOCKFISH_EXECUTABLE holds its path."
        )
    return (
        f"Bots cannot see {wanted}. If it is yours, put it in the submission, see that .gitignore does not"
        f" leave it out, and name it by a path from the top folder. Otherwise {_MOUNT}."
    )
