"""Printing. Much of what is printed was written by the server or by other users."""

import click


def printable(line: str) -> str:
    """Spells out control characters, so that no text can command the terminal or forge a line."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def say(line: str) -> None:
    click.echo(printable(line))


def warn(*lines: str) -> None:
    click.echo("\n".join(map(printable, lines)), err=True)
