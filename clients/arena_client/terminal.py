"""Safe printing of text, much of which the server or other users wrote."""

import errno
import io
import os
import re
import shlex
import sys

import click

UNENCODABLE = "backslashreplace"
# Persian and Indic names, and emoji, are spelled with these.
_JOINERS = "\u200c\u200d"
_PLAIN_WORD = re.compile(r"[\w:./\\+-]+")


def spell_out_unencodable() -> None:
    """Makes standard output escape what it cannot encode, as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors=UNENCODABLE)


def printable(line: str) -> str:
    """Spells out control characters, so that no text can command the terminal or forge a line."""
    return "".join(char if char.isprintable() or char in _JOINERS else ascii(char)[1:-1] for char in line)


def say(line: str) -> None:
    _print(printable(line), is_error=False)


def warn(*lines: str) -> None:
    _print("\n".join(map(printable, lines)), is_error=True)


def command_to_type(*words: str) -> str:
    """The command, quoted for this system's shells."""
    if sys.platform != "win32":
        return shlex.join(words)
    # cmd.exe takes only double quotes, and PowerShell takes those too.
    return " ".join(
        word if _PLAIN_WORD.fullmatch(word) else '"' + word.replace('"', '""') + '"' for word in words
    )


def _print(text: str, *, is_error: bool) -> None:
    try:
        click.echo(text, err=is_error)
    except OSError as error:
        # A reader such as `head` may leave before the command's work is done. Windows then says EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # Python flushes once more on exit, and would fail again.
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), (sys.stderr if is_error else sys.stdout).fileno())
