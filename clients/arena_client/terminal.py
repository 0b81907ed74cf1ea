"""Printing. Much of what is printed was written by the server or by other users."""

from contextlib import suppress

import click


def printable(line: str) -> str:
    """Spells out control characters, so that no text can command the terminal or forge a line."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def say(line: str) -> None:
    # Ctrl-C also ends the `tee` in `arena-bot connect | tee log`, and the games still have to be finished.
    with suppress(BrokenPipeError):
        click.echo(printable(line))


def warn(*lines: str) -> None:
    with suppress(BrokenPipeError):
        click.echo("\n".join(map(printable, lines)), err=True)
