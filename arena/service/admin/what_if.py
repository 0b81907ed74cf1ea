"""The standings as they would be without some results, beside the standings as they are."""

from collections.abc import Mapping, Set

from msgspec import Struct
from sqlalchemy import Engine

from arena.leagues.league import League
from arena.model import Account, Kind
from arena.ratings import Standings, Table
from arena.service.deadlines.frozen import FrozenStandings, book_of
from arena.store.facts import read_facts
from arena.store.inspection import mark
from arena.store.results import counts_without, read_past


class Place(Struct):
    rank: int | None
    rating: float | None
    games: int
    prize_rank: int | None = None
    """Only in frozen standings."""


class PlaceChange(Struct):
    name: str
    kind: Kind
    before: Place | None
    after: Place | None


class TableChange(Struct):
    name: str
    title: str
    rows: list[PlaceChange]
    """In their new order, and then those who drop out."""
    decimals: int = 0
    """How many to show of a rating."""


_Places = list[tuple[Table, dict[tuple[str, Kind], Place]]]


def standings_without(
    engine: Engine, league: League, numbers: Set[int], now: float, versions: Mapping[Account, int]
) -> Standings:
    """Rated in a book of their own, so the league's is never touched. Blocks on the database."""
    is_fitted = league.rates_totals
    past = read_past(engine, league.name, *mark(engine, league.name), in_full=not is_fitted)
    counts = counts_without(past.counts, numbers) if is_fitted else []
    results = (result for result in past.results if result.number not in numbers)
    with engine.connect() as connection:
        facts = read_facts(connection, league.name)
    return book_of(league, facts, counts, results).standings(now, versions)


def changes(before: Standings, after: Standings) -> list[TableChange]:
    def places(table: Table) -> dict[tuple[str, Kind], Place]:
        rows = (*table.rows, *table.unlisted)
        return {(row.name, row.entrant.kind): Place(row.rank, row.rating, row.games) for row in rows}

    decimals = max((each.decimals for each in before.estimates.values()), default=0)
    old, new = ([(table, places(table)) for table in each.tables] for each in (before, after))
    return _compare(old, new, decimals)


def frozen_changes(before: FrozenStandings, after: FrozenStandings) -> list[TableChange]:
    def places(frozen: FrozenStandings) -> _Places:
        return [
            (table, {(p.username, p.kind): Place(p.rank, p.rating, p.games, p.prize_rank) for p, *_ in rows})
            for table, rows in frozen.tables
        ]

    return _compare(places(before), places(after), before.decimals)


def _compare(before: _Places, after: _Places, decimals: int) -> list[TableChange]:
    olds, news = ({table.name: places for table, places in each} for each in (before, after))
    found = []
    for name, title in {table.name: table.title for table, _ in (*after, *before)}.items():
        old, new = olds.get(name, {}), news.get(name, {})
        if rows := [PlaceChange(*key, old.get(key), new.get(key)) for key in new | old]:
            found.append(TableChange(name, title, rows, decimals))
    return found
