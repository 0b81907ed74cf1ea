"""The organiser's commands call the JSON API as an admin, so that each act is written once.

Being able to open the database is what makes them an admin.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import data_options

if TYPE_CHECKING:
    from arena.cli.operator_api import Api

__all__ = ["admin", "data_options", "operator"]


@click.group()
def admin() -> None:
    """The organiser's controls. They work whether or not the server is running."""


@contextmanager
def operator(data: Path, database: str | None, config: Path | None) -> Iterator["Api"]:
    from arena.cli.operator_api import open_api
    from arena.store.database import locate

    with open_api(locate(data, database), config) as api:
        yield api
