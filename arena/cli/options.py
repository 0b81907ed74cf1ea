"""Options that several commands share."""

import tomllib
from collections.abc import Callable, Iterable
from functools import partial, wraps
from pathlib import Path
from typing import TypeVar

import click

from arena.model import Json, SetupError

_Command = TypeVar("_Command", bound=Callable[..., object])

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
_data = click.option(
    "--data",
    type=click.Path(path_type=Path),
    default="arena-data",
    envvar="ARENA_DATA",
    show_default=True,
    metavar="DIR",
    help="The folder of the SQLite database.",
)
_database = click.option(
    "--database",
    envvar="ARENA_DATABASE",
    show_envvar=True,
    metavar="URL",
    help="postgresql://USER@HOST/NAME, or an SQLite file elsewhere.",
)
_config = click.option(
    "--config",
    type=click.Path(path_type=Path),
    envvar="ARENA_CONFIG",
    metavar="FILE",
    help="The leagues, in TOML.",
)


def read_assignments(option: str, assignments: Iterable[str]) -> Json:
    """Reads each KEY=VALUE. The value is as in a config file, but a plain word needs no quotes."""
    settings = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise SetupError(f"{option} takes KEY=VALUE, not {assignment!r}.")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            settings[key] = text
    return settings


def _settings(_context: click.Context, _option: click.Parameter, assignments: tuple[str, ...]) -> Json:
    return read_assignments("--set", assignments)


set_option = partial(
    click.option, "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_settings
)


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options on how to read a results file. The command gets them as `reading`."""

    @click.option("--day-first", is_flag=True, help="03/04/2025 is 3 April.")
    @click.option("--month-first", is_flag=True, help="03/04/2025 is March 4.")
    @click.option("--encoding", default="utf-8", show_default=True, metavar="NAME", help="Of a CSV file.")
    @click.option("--sheet", metavar="NAME", help="Of a workbook with results on several.")
    @click.option(
        "--column",
        multiple=True,
        metavar="FIELD=HEADING",
        help="Which column is played_at, player1, player2, result, winner, loser, score1 and so on.",
    )
    @wraps(command)
    def run(
        day_first: bool,
        month_first: bool,
        encoding: str,
        sheet: str | None,
        column: tuple[str, ...],
        **others: object,
    ) -> None:
        from arena.results_file import DateOrder
        from bayeselo.readers.vocabulary import chosen_columns

        if day_first and month_first:
            raise click.UsageError("Say --day-first or --month-first, not both.")
        order = DateOrder.DAY_FIRST if day_first else DateOrder.MONTH_FIRST if month_first else None
        try:
            columns = chosen_columns(column)
        except ValueError as error:
            raise click.UsageError(f"{error}.") from error
        command(
            reading={"date_order": order, "encoding": encoding, "sheet": sheet, "columns": columns}, **others
        )

    return run


def database_options(command: _Command) -> _Command:
    """Adds `data` and `database`."""
    return _data(_database(command))


def data_options(command: _Command) -> _Command:
    """Adds `data`, `database` and `config`."""
    return database_options(_config(command))
