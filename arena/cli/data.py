"""Backing up, restoring and verifying."""

import sys
from collections import Counter
from pathlib import Path

import click

from arena.cli.options import database_options

_file = click.argument("file", type=click.Path(path_type=Path))


@click.command()
@_file
@database_options
@click.option("--replace", is_flag=True, help="Write over an earlier backup of that name.")
def backup(file: Path, data: Path, database: str | None, replace: bool) -> None:
    """Copy the whole database to FILE, while the server runs or not."""
    from arena.store.backups import back_up
    from arena.store.database import describe, locate

    location = locate(data, database)
    counts = back_up(location, file, replace=replace)
    click.echo(f"Backed up {describe(location)} to {file}: {_contents(counts)}.")


@click.command()
@_file
@database_options
def restore(file: Path, data: Path, database: str | None) -> None:
    """Load a backup into a new database, SQLite or PostgreSQL."""
    from arena.store import backups
    from arena.store.database import describe, locate

    location = locate(data, database)
    counts = backups.restore(file, location)
    click.echo(f"Restored {file} into {describe(location)}: {_contents(counts)}.")


@click.command()
@database_options
def verify(data: Path, database: str | None) -> None:
    """Replay the stored games and rebuild the ratings. Exits with 1 if anything differs."""
    from arena.cli.verifying import verify_database
    from arena.store.database import locate

    if differences := verify_database(locate(data, database)):
        click.echo(f"Differences: {differences:,}.")
        sys.exit(1)
    click.echo("No differences.")


def _contents(counts: Counter[str]) -> str:
    return f"accounts {counts['accounts']:,}, games {counts['matches']:,}, rows in all {counts.total():,}"
