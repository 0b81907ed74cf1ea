"""Checks that a league's cut-offs can be read, and that its deadline has one."""

from collections.abc import Iterator

import msgspec
from sqlalchemy import Engine, select

from arena.model.times import to_the_second
from arena.store.cut_offs import Snapshot
from arena.store.league_controls import read_settings
from arena.store.rows import fetch
from arena.store.schema.tables import CUT_OFFS


def check_cut_offs(engine: Engine, league: str) -> Iterator[str]:
    deadline = read_settings(engine, league).deadline
    rows = fetch(engine, select(*CUT_OFFS.c["at", "snapshot"]).filter_by(league=league).order_by("at"))
    if deadline is not None and all(row.at != deadline for row in rows):
        yield "its deadline has no cut-off, so its frozen standings would follow later changes"
    for at, snapshot in rows:
        try:
            msgspec.json.decode(snapshot or "null", type=Snapshot | None)
        except msgspec.DecodeError as error:
            yield f"the snapshot of {to_the_second(at)} cannot be read ({error})"
