"""Finds the files on which a bot's play may depend, which must not change before it is resumed."""

import itertools
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arena.local.contestant import PROGRAM, BotSpec
from arena_client.bots.arguments import split_arguments
from arena_client.bots.checkout import working_folder
from arena_client.bots.folders import is_bot_folder
from arena_client.bots.loading import bot_path
from arena_client.errors import ClientError
from arena_client.processes.opened_files import FileUse, read_list
from arena_client.programs.command_line import parse_command

_MOST_FILES_BESIDE = 1000
_NO_DATA = {"__pycache__", "node_modules", "site-packages", "arena-matches", "arena-tournaments"}


def list_of_opened_files() -> Path:
    """The file, among the command's temporary ones, in which Python bots list each file that they open."""
    return Path(tempfile.gettempdir(), "opened-files")


class OpenedFiles:
    """The files that a bot has opened, from `list_of_opened_files`, except installed libraries."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._read = 0
        libraries = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._others = (*libraries, tempfile.gettempdir(), "/proc/", "/sys/", "/dev/")
        # A bot that is named as a module may be installed among the libraries.
        modules = [split_arguments(source)[0].partition(".")[0] or "-" for source in sources]
        self._own = tuple(str(Path(library, module)) for library in libraries for module in modules)

    def take_new(self) -> dict[Path, FileUse]:
        entries = b""
        with suppress(FileNotFoundError), list_of_opened_files().open("rb") as file:
            file.seek(self._read)
            entries = file.read()
        self._read += entries.rfind(b"\0") + 1
        return {
            Path(name): use
            for name, use in sorted(read_list(entries))  # So that a write outweighs a read.
            if (name.startswith(self._own) or not name.startswith(self._others)) and "__pycache__" not in name
        }


def files_of(spec: BotSpec) -> list[Path]:
    """The files that a bot's command or arguments name, and those in its folder."""
    values = [word.partition("=")[2] for word in spec.arguments]
    named = [folder / value for value in values for folder in {Path(), spec.folder or Path()} if value]
    # A checkpoint may be a folder. One above the bot holds much else.
    folders = [each for each in filter(os.path.isdir, named) if not Path.cwd().is_relative_to(each.resolve())]
    data = [*filter(os.path.isfile, named), *(file for folder in folders for file in _files_under(folder))]
    # The whole archive of a packed bot is compared instead.
    return data if spec.sha256 else data + _own_files(spec)


def _own_files(spec: BotSpec) -> list[Path]:
    name = split_arguments(spec.source)[0]
    if is_bot_folder(name):
        return list(_files_under(Path(name)))
    if path := bot_path(spec.source):
        # The modules that it really imports are among the opened files.
        beside = _files_under(spec.folder or working_folder(path) or path.parent)
        return [path, *(file for file in beside if file.suffix != ".py")]
    with suppress(ClientError):  # It is reported when the bot is loaded.
        if spec.is_engine:
            command = spec.engine_command
            words = [*command.words, *map("=".join, command.settings)]
            return _files_of_program(words, command.folder or Path())
        if spec.source.startswith(PROGRAM):
            return _files_of_program(parse_command(spec.source.removeprefix(PROGRAM)), Path())
    return []


def _files_of_program(words: list[str], folder: Path) -> list[Path]:
    """A word may name a file alone or as NAME=FILE. The first that is one alone is the program's script."""
    program = folder / (shutil.which(words[0]) or words[0])
    named = [folder / word.rpartition("=")[2] for word in words[1:]]
    script = next(filter(os.path.isfile, (folder / word for word in words[1:])), program)
    is_installed = script == program and str(program.parent) in os.get_exec_path()
    beside = () if is_installed else _files_under(script.parent)
    return [*filter(os.path.isfile, [program, *named]), *beside]


def _files_under(folder: Path) -> Iterator[Path]:
    from arena.local.journal import JOURNAL  # Not before the bots have been started.

    def walk() -> Iterator[Path]:
        for place, folders, names in os.walk(folder):
            # Earlier matches would use up the limit.
            played = {name for name in folders if os.path.exists(Path(place, name, JOURNAL))}  # noqa: PTH110
            skipped = _NO_DATA | played | {Path(tempfile.gettempdir()).name}
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
            yield from (Path(place, name) for name in sorted(names) if name[0] != ".")

    return itertools.islice(itertools.filterfalse(_is_our_output, walk()), _MOST_FILES_BESIDE)


def _is_our_output(path: Path) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False
