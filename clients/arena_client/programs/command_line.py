"""Turns a COMMAND into the arguments of a process, with no shell."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena_client.bots import checkout
from arena_client.errors import ClientError

MAC_STARTS = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\2")
_GAMES_PATH = "/usr/games:/usr/local/games"  # Debian keeps engines there, and not every PATH has them.
_SCRIPT_SUFFIXES = {".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".lua", ".pl", ".jl", ".sh"}


def parse_command(command: str) -> list[str]:
    """The words of the command, the first of them the program's full path."""
    words = [os.path.expanduser(word) for word in _split(command)]  # noqa: PTH111 (Path would drop a "./")
    if not words:
        raise ClientError('The command is missing. Write, say, uci:stockfish or "exec:node bot.js".')
    program, *arguments = words
    found = shutil.which(program) or shutil.which(program, path=_GAMES_PATH)
    if found is None:
        raise ClientError(_why_not_found(program))
    # Otherwise a mistyped script would be noticed only by losing games.
    script = arguments[0] if arguments else ""
    is_script = Path(script).suffix in _SCRIPT_SUFFIXES and not ({"=", ":"} & set(script) or script[0] == "-")
    if is_script and not os.path.exists(script):  # noqa: PTH110 (Path raises for an overlong name)
        raise ClientError(f"There is no file {script}.")
    return [str(Path(found).absolute()), *arguments]


def own_folder(command: str, words: Sequence[str]) -> Path | None:
    """The folder of the command's script, or else of its program, unless that was found on the PATH."""
    for word in words[1:]:
        if _is_run_by_another(word):
            return Path(word).absolute().parent
    # An interpreter that is given a module or code looks for its files in the current folder.
    is_interpreter = not {"-m", "-c", "-cp"}.isdisjoint(words)
    is_named_by_path = bool(os.path.dirname(_split(command)[0]))  # noqa: PTH120 (Path would drop a "./")
    return Path(words[0]).parent if is_named_by_path and not is_interpreter else None


def path_for_folder(text: str, folder: Path) -> str:
    """Text for a program that runs in `folder`. A path that works only from here is made absolute."""
    is_only_here = os.path.exists(text) and not os.path.exists(folder / text)  # noqa: PTH110 (never raises)
    return str(Path(text).absolute()) if is_only_here else text


def words_for_folder(words: Sequence[str], folder: Path) -> list[str]:
    """A command's words, for running it in `folder`. Its script is the one that was named from here."""

    def moved(word: str) -> str:
        if _is_run_by_another(word):
            return str(Path(word).absolute())
        option, equals, value = word.rpartition("=")
        # A plain word, such as `uci`, is more likely a subcommand than a folder that happens to be here.
        is_plain = value.isidentifier() and not os.path.isfile(value)  # noqa: PTH113
        return word if is_plain else option + equals + path_for_folder(value, folder)

    return [words[0], *map(moved, words[1:])]


def environment_for(words: Sequence[str], extra: Mapping[str, str | None] | None = None) -> dict[str, str]:
    """A command's environment, in which a Python script finds its own checkout before an installed copy."""
    environment = {
        name: value for name, value in {**os.environ, **(extra or {})}.items() if value is not None
    }
    script = next((word for word in words if word.endswith(".py") and os.path.isfile(word)), None)  # noqa: PTH113
    if script is None:
        return environment
    folders = [*map(str, checkout.import_folders(checkout.absolute(script))), environment.get("PYTHONPATH")]
    return {**environment, "PYTHONPATH": os.pathsep.join(filter(None, folders))}


def _is_run_by_another(word: str) -> bool:
    """Whether an argument is the real program, for which the first word is only an interpreter."""
    return Path(word).suffix in {*_SCRIPT_SUFFIXES, ".jar", ".exe", ".dll"} and os.path.isfile(word)  # noqa: PTH113


def _split(command: str) -> list[str]:
    if shutil.which(command):
        return [command]  # A path with spaces needs no second pair of quotes.
    return split_words(command)


def split_words(command: str) -> list[str]:
    """The words, as a shell would split them at spaces and quotes."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError as error:
        raise ClientError(f"Cannot read the command {command.strip()}: {str(error).lower()}.") from None


def _why_not_found(program: str) -> str:
    if shutil.which(program, path=os.curdir):
        return f"There is no program {program} on the PATH. For the one in this folder, write ./{program}"
    if os.path.isfile(program):  # noqa: PTH113
        if _is_foreign(program):
            return f"{program} is not executable on Linux."
        return f"{program} is not executable. Put its interpreter before it, or run chmod +x on it."
    return f"There is no program {program}."


def _is_foreign(program: str) -> bool:
    with suppress(OSError), Path(program).open("rb") as file:
        return sys.platform == "linux" and file.read(8).startswith((*MAC_STARTS, b"MZ"))
    return False
