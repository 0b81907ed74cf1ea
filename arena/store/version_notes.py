"""What authors call the versions of their bots. These block, so call them in a thread."""

from sqlalchemy import Connection, Engine, select

from arena.model import Account, Entrant
from arena.store.database import fetch
from arena.store.schema.tables import VERSION_NOTES


def save_version_note(connection: Connection, league: str, bot: Entrant, note: str) -> None:
    """Replace that version's note. An empty one removes it."""
    key = {"league": league, "account_id": bot.account.id, "version": bot.version}
    connection.execute(VERSION_NOTES.delete().filter_by(**key))
    if note:
        connection.execute(VERSION_NOTES.insert(), {**key, "note": note})


def read_version_notes(engine: Engine, league: str, account: Account) -> dict[int, str]:
    query = select(*VERSION_NOTES.c["version", "note"]).filter_by(league=league, account_id=account.id)
    return {row.version: row.note for row in fetch(engine, query)}
