"""Each league's settings and files. These block, so call them in a thread."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, select

from arena.leagues.league import League, SettingsSource
from arena.model import Json, Refusal
from arena.store.coordination import notify
from arena.store.cut_offs import take_due_snapshots
from arena.store.rows import add_rows
from arena.store.schema.tables import DELETED_LEAGUES, LEAGUE_FILES, LEAGUES

LEAGUE_SETTINGS = "leagues"
"""The notice that some league's settings have changed."""


class StoredSettings(NamedTuple):
    name: str
    game: str
    config: Json
    source: SettingsSource
    config_file: str
    revision: int


def read_all_settings(connection: Connection) -> dict[str, StoredSettings]:
    rows = connection.execute(select(*LEAGUES.c[StoredSettings._fields]).order_by(LEAGUES.c.name))
    return {row.name: StoredSettings(*row)._replace(source=SettingsSource(row.source)) for row in rows}


def read_files(connection: Connection, league: str) -> dict[str, bytes]:
    """The content of each of its files, by its setting."""
    rows = connection.execute(select(LEAGUE_FILES).where(LEAGUE_FILES.c.league == league))
    return {row.setting: row.content for row in rows}


def write_settings(
    connection: Connection, league: League, files: Mapping[str, bytes], old: StoredSettings | None, now: float
) -> StoredSettings:
    """Store a league in place of `old`, and tell every node. Refuses if `old` is no longer what is stored."""
    take_due_snapshots(connection, now)
    config, revision = msgspec.json.decode(msgspec.json.encode(league.config)), old.revision + 1 if old else 0
    new = StoredSettings(league.name, league.game_name, config, league.source, league.config_file, revision)
    if old is None:
        deleted = connection.execute(select(DELETED_LEAGUES).filter_by(name=league.name)).first()
        new, epoch = (new._replace(revision=deleted.revision + 1), deleted.epoch) if deleted else (new, 0)
        connection.execute(LEAGUES.insert().values(**new._asdict(), epoch=epoch, commits=0))
    else:
        update = LEAGUES.update().where(LEAGUES.c.name == old.name, LEAGUES.c.revision == old.revision)
        if not connection.execute(update.values(**new._asdict())).rowcount:
            raise Refusal("conflict", f"Someone else changed {old.name} at the same moment. Try again.")
    connection.execute(LEAGUE_FILES.delete().where(LEAGUE_FILES.c.league == league.name))
    rows = ({"setting": setting, "content": content} for setting, content in files.items())
    add_rows(connection, LEAGUE_FILES, rows, league=league.name)
    notify(connection, LEAGUE_SETTINGS)
    return new
