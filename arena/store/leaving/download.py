"""Reads what is stored about a person, for them. These block, so call them in a thread."""

import zlib
from collections.abc import Iterator

import msgspec
from sqlalchemy import Engine, select

from arena.model import Account, Json
from arena.model.times import as_datetime
from arena.store.code import read_archive
from arena.store.leaving.holdings import HOLDINGS, tables
from arena.store.rows import fetch, fetch_value
from arena.store.schema.tables import ACCOUNTS, REPLAYS, SEAT_REPORTS, SEATS, SUBMISSIONS

_FILE_NAMES = {
    "accounts": "account",
    "students": "roster",
    "seats": "games",
    "samples": "ratings",
    "team_members": "teams",
    "participants": "matches",
    "statements": "reports",
}
_KEYS = {"match_number": "game", "meeting": "match", "team_id": "team"}
_OF_A_TEAM = {"seats", "submissions", "versions", "version_notes", "samples", "bots", "extensions"}

File = tuple[str, Iterator[bytes]]
"""A path in the download, and the content."""


def read_files(engine: Engine, account: Account, *, is_team: bool) -> Iterator[File]:
    """An account's files. Of a team, they are those that any member can already read."""
    for table in tables():
        holding = HOLDINGS.get(table.name)
        if holding and holding.shown and (table.name in _OF_A_TEAM or not is_team):
            query = select(*table.c[tuple(holding.shown.split())])
            rows = fetch(
                engine, query.where(table.c[holding.owner] == account.id).order_by(*table.primary_key)
            )
            if rows:
                content = [_readable(engine, row._asdict()) for row in rows]
                yield f"{_FILE_NAMES.get(table.name, table.name)}.json", _as_json(content)
    kept = select(*SUBMISSIONS.c["league", "number", "sha256"]).filter_by(
        account_id=account.id, pruned_at=None
    )
    for league, number, sha256 in fetch(engine, kept):
        yield f"leagues/{league}/submission-{number}.zip", read_archive(engine, league, sha256)
    for league, key in fetch(engine, select(*REPLAYS.c["league", "id"]).filter_by(account_id=account.id)):
        replay = fetch_value(engine, select(REPLAYS.c.content).filter_by(id=key))
        yield f"leagues/{league}/replay-{key}", iter([replay or b""])
    keys = SEAT_REPORTS.c["league", "match_number", "position"]
    own = select(SEATS).filter_by(account_id=account.id, **{column.name: column for column in keys})
    for row in fetch(engine, select(*keys).where(own.exists())):
        if packed := fetch_value(engine, select(SEAT_REPORTS.c.packed).filter_by(**row._asdict())):
            name = f"leagues/{row.league}/output-{row.match_number}-{row.position}.json"
            yield name, iter([zlib.decompress(packed)])


def _readable(engine: Engine, row: Json) -> Json:
    for key, value in row.items():
        if isinstance(value, bytes):
            row[key] = value.decode()
        elif key == "team_id":
            row[key] = fetch_value(engine, select(ACCOUNTS.c.name).filter_by(id=value))
        elif key.rpartition("_")[2] in ("at", "until"):
            row[key] = as_datetime(value)
    return {_KEYS.get(key, key): value for key, value in row.items()}


def _as_json(content: object) -> Iterator[bytes]:
    yield msgspec.json.format(msgspec.json.encode(content))
