"""Databases that are migrated once and then copied, as migrating costs more than most tests do."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.store.database import FILE_NAME, locate, open_database


def copy_sqlite_template(path):
    """The copy has the permissions that Arena gave the template."""
    shutil.copy(Path(_sqlite_folder().name, FILE_NAME), path)


def copy_postgresql_template(postgres):
    """The new database's URL."""
    return postgres.new_database(copy_of=_postgresql_template(postgres))


@cache
def _sqlite_folder():
    folder = TemporaryDirectory(prefix="arena-template-")
    with open_database(Path(folder.name, FILE_NAME)):
        return folder


@cache
def _postgresql_template(postgres):
    url = postgres.new_database()
    with open_database(locate(None, url)):
        return url
