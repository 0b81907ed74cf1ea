"""The standings as of a deadline, and who in them may win a prize.

Nothing is saved at the deadline. They are worked out from the results, so the server need not have been up.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Engine

from arena.accounts import fields
from arena.league import League
from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, FittedBook, Row, Table
from arena.store.accounts import suspended_ids
from arena.store.controls import counts_until, results_until, versions_at
from arena.store.facts import read_facts
from arena.store.students import Student, read_students


class Placing(Struct):
    """Public, unlike what goes with it in a `Line`."""

    rank: int | None
    prize_rank: int | None
    """The place among those who are eligible."""
    username: str
    kind: Kind
    version: int | None
    rating: float | None
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    games: int
    group: int | None
    label: str | None


class Line(NamedTuple):
    placing: Placing
    why_not: str
    student: Student | None


class Frozen(NamedTuple):
    deadline: float
    tables: list[tuple[Table, list[Line]]]
    absent: list[Student]
    """Those with no line in the first table."""


def freeze(engine: Engine, league: League, deadline: float) -> Frozen:
    """It blocks."""
    constants = Constants(league.game.advantage, league.game.drawelo) if league.is_refereed else None
    book = league.rule_set.open_book(constants)
    book.set_facts(read_facts(engine, league.name))
    if isinstance(book, FittedBook):
        book.add_counts(counts_until(engine, league.name, deadline))
    for result in results_until(engine, league.name, deadline, refereed_too=not league.rule_set.fitted):
        book.add(result)
    versions = versions_at(engine, league.name, deadline)
    with engine.connect() as connection:
        students, suspended = read_students(connection), suspended_ids(connection)
    by_account = {student.account: student for student in students}
    standings = book.standings(deadline, versions)
    rows = [[*table.rows, *table.unlisted] for table in standings.tables]
    rows[0] += _untried(rows[0], versions, by_version=league.rule_set.rates_versions)
    tables = [
        (table, list(_lines(table, its_rows, suspended, by_account)))
        for table, its_rows in zip(standings.tables, rows, strict=True)
    ]
    placed = {row.entrant.account for row in rows[0]}
    return Frozen(deadline, tables, [student for student in students if student.account not in placed])


def _untried(rows: list[Row], versions: Mapping[Account, int], *, by_version: bool) -> list[Row]:
    """A bot that changed version just before the deadline must not vanish without a reason."""
    shown = {row.entrant.account for row in rows if row.entrant.kind is Kind.BOT}
    return [
        Row(Entrant(account, Kind.BOT, version if by_version else 0), account.name, None, 0)
        for account, version in sorted(versions.items())
        if version and account not in shown
    ]


def _lines(
    table: Table, rows: list[Row], suspended: Collection[int], students: Mapping[Account | None, Student]
) -> Iterator[Line]:
    eligible, shared = 0, dict[object, int]()
    for row in rows:
        account, kind, version = row.entrant
        why_not, prize_rank = "", None
        if fields.is_the_servers(account.name):
            why_not = "house bot"
        elif account.id in suspended:
            why_not = "suspended"
        elif row.rank is None:
            why_not = f"{row.games} of {table.games_to_list} games"
        else:
            eligible += 1
            # The leaderboard breaks a tie by who registered first, which must not decide a prize.
            prize_rank = shared.setdefault((row.label, round(row.rating or 0, 6)), eligible)
        low, high = (
            (None, None)
            if row.elo is None or row.bound is None
            else (row.elo - row.bound, row.elo + row.bound)
        )
        group = None if row.group is None else row.group + 1
        figures = row.rating, row.elo, low, high, row.games, group, row.label
        placing = Placing(row.rank, prize_rank, row.name, kind, version or None, *figures)
        yield Line(placing, why_not, students.get(account))
