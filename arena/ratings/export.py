"""Standings as JSON and as CSV, for the API and for `arena standings`."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict, cast

from arena.model import Json, Kind
from arena.ratings.standings import Row, Standings, Table
from bayeselo.formulas import spreadsheet_text

_ALWAYS = ("table", "rank", "name", "kind", "rating", "games")
_IF_USED = ("version", "elo", "mean", "bound", "group", "label", "faction", "badges", "tournaments_won")


class RowJson(TypedDict):
    """Which of the optional fields a row has depends on the league's rules. The server adds `online`."""

    rank: int | None
    name: str
    kind: Kind
    rating: float | None
    games: int
    online: NotRequired[bool]
    version: NotRequired[int | None]
    elo: NotRequired[float]
    mean: NotRequired[float]
    bound: NotRequired[float]
    group: NotRequired[int]
    account: NotRequired[str]
    label: NotRequired[str]
    badges: NotRequired[list[str]]
    faction: NotRequired[str]
    colour: NotRequired[str]
    tournaments_won: NotRequired[list[str]]


class Band(TypedDict):
    label: str
    players: int


class TournamentWon(TypedDict):
    name: str
    winners: list[str]


class TableJson(TypedDict):
    """`rows` are the listed entrants, best first. A rule set may add figures of its own."""

    name: str
    games: int
    rows: list[RowJson]
    comparable: NotRequired[bool]
    advantage: NotRequired[float]
    drawelo: NotRequired[float]
    fitted: NotRequired[bool]
    histogram: NotRequired[list[Band]]
    tournaments: NotRequired[list[TournamentWon]]


class StandingsJson(TypedDict):
    """`periods` are the past ones, which a query can name."""

    tables: list[TableJson]
    periods: NotRequired[list[str]]


def as_json(standings: Standings) -> StandingsJson:
    """The standings as JSON. Each table's `rows` are in the order of its `Table.rows`."""
    return {"tables": [_table_json(table) for table in standings.tables]}


def as_csv(standings: Standings) -> str:
    rows = [{"table": table.name, **row_json(row)} for table in standings.tables for row in table.rows]
    columns = [*_ALWAYS, *(column for column in _IF_USED if any(column in row for row in rows))]
    decimals = 2 + max((row.decimals for row in standings.tables[0].rows), default=0)
    cells = ({column: _cell(value, decimals) for column, value in row.items()} for row in rows)
    return write_csv(columns, cells, decimals)


def write_csv(columns: Sequence[str], rows: Iterable[Json], decimals: int = 2) -> str:
    """A table in which no cell is a formula to a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        cells = (spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns))
        writer.writerow(f"{cell:z.{decimals}f}" if isinstance(cell, float) else cell for cell in cells)
    return text.getvalue()


def row_json(row: Row) -> RowJson:
    fields: Json = {"rank": row.rank, "name": row.name, "kind": row.entrant.kind.value}
    fields |= {"rating": row.rating, "games": row.games}
    if row.centre is not None:
        version = row.entrant.version if row.entrant.kind is Kind.BOT else None
        measure = "mean" if row.elo is None else "elo"
        fields |= {"version": version, measure: row.centre, "bound": row.bound, "group": row.group}
    extras = {
        "account": row.entrant.account.name if row.name != row.entrant.account.name else None,
        "label": row.label,
        "badges": list(row.badges),
        "faction": row.faction,
        "colour": row.colour,
        "tournaments_won": list(row.tournaments_won),
    }
    return cast(RowJson, fields | {key: value for key, value in extras.items() if value})


def _table_json(table: Table) -> TableJson:
    rows = [row_json(row) for row in table.rows]
    fields = cast(TableJson, {"name": table.name, "games": table.games, **table.figures, "rows": rows})
    if table.histogram:
        fields["histogram"] = [{"label": label, "players": players} for label, players in table.histogram]
    if table.tournaments:
        fields["tournaments"] = [
            {"name": event.name, "winners": [winner.account.name for winner in event.winners]}
            for event in table.tournaments
        ]
    return fields


def _cell(value: object, decimals: int) -> object:
    if isinstance(value, float) and round(value, decimals).is_integer():
        return round(value)
    return "; ".join(value) if isinstance(value, list) else value
