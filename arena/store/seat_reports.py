"""What a runner saw of a hosted bot in one game. These block, so call them in a thread."""

import zlib

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Engine, select

from arena.model import Side
from arena.store.rows import fetch, replace_row
from arena.store.schema.tables import SEAT_REPORTS


class SeatReport(Struct, frozen=True, kw_only=True):
    """A stored format, so a new field needs a default."""

    output: str = ""
    traceback: str = ""
    """How the bot failed, if it did."""
    limit: str = ""
    """A sentence that names the limit that it passed, if it passed one."""
    peak_memory_bytes: int | None = None
    cpu_seconds: float | None = None


def save_report(
    connection: Connection, league: str, number: int, side: Side, at: float, report: SeatReport
) -> None:
    packed = zlib.compress(msgspec.json.encode(report), 1)
    key = {"league": league, "match_number": number, "position": int(side)}
    replace_row(connection, SEAT_REPORTS, **key, at=at, packed=packed)


def read_report(engine: Engine, league: str, number: int, side: Side, since: float) -> SeatReport | None:
    query = select(SEAT_REPORTS.c.packed).filter_by(league=league, match_number=number, position=int(side))
    rows = fetch(engine, query.where(SEAT_REPORTS.c.at > since))
    return msgspec.json.decode(zlib.decompress(rows[0].packed), type=SeatReport) if rows else None


def drop_reports(connection: Connection, league: str, until: float) -> None:
    connection.execute(SEAT_REPORTS.delete().filter_by(league=league).where(SEAT_REPORTS.c.at <= until))
