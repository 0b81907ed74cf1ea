"""Decides who takes which prize place, among entrants that have met."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from itertools import pairwise
from operator import attrgetter
from statistics import NormalDist

import scipy  # It loads `cluster` at first use, which spares every start of the server.
from msgspec.structs import replace

from arena.model import Account, Entrant
from arena.ratings.bayes_book import BayesBook
from arena.ratings.mechanics import level
from arena.ratings.protocol import Book
from arena.ratings.standings import Row, Table

_TAIL = 0.025

Ties = Mapping[Account, Collection[Account]]
"""The accounts that share a person with an account, itself among them. One that is left out has none."""
GroupOf = Callable[[Row], Hashable]
"""Gives the same value for the rows of one group."""


def groups_by_games(lineups: Iterable[Iterable[Entrant]], is_house_bot: Callable[[Account], bool]) -> GroupOf:
    """Links entrants by their games with each other. Those who have met only house bots are one more group.

    A house bot links nobody, since it plays whoever is there, even accounts that avoid everyone else.
    """
    linked = scipy.cluster.hierarchy.DisjointSet()
    for lineup in lineups:
        for one, other in pairwise(each for each in lineup if not is_house_bot(each.account)):
            linked.add(one)
            linked.add(other)
            linked.merge(one, other)
    groups = {entrant: linked[entrant] for entrant in linked}
    return lambda row: groups.get(row.entrant, row.group)


def grouped(rows: Iterable[Row], group_of: GroupOf) -> list[list[Row]]:
    groups: defaultdict[Hashable, list[Row]] = defaultdict(list)
    for row in rows:
        groups[group_of(row)].append(row)
    return list(groups.values())


def which_count(groups: list[list[Row]], group_of: GroupOf, named: Collection[Row]) -> list[bool]:
    """Whether each group has prize places. Among several, only that of a row which an admin named does."""
    chosen = {group_of(row) for row in named}
    return [len(groups) == 1 or group_of(rows[0]) in chosen for rows in groups]


def with_prize_intervals(table: Table, book: Book, rush_games: int, sides: int = 2) -> list[Row]:
    """A table's listed rows, each with its interval widened by the share of the schedule that it left out.

    One 95% interval in 40 lies wholly above the truth, so an entrant that stops when it leads can wait for
    that. It is given as many chances as its games fit into a rush against everyone listed in its group, and
    Bonferroni's correction keeps the risk the same for all.
    """
    bounds = {row: row.bound for row in table.rows}
    sizes = Counter(row.group for row in table.rows)
    if isinstance(book, BayesBook):
        for rows in grouped((row for row in table.rows if sizes[row.group] > 1), attrgetter("group")):
            bounds.update(zip(rows, book.ratings().bounds_among([row.entrant for row in rows]), strict=True))

    def schedule(row: Row) -> float:
        return rush_games * (sizes[row.group] - 1) / (sides - 1) if sides > 1 else rush_games

    return [_widened(row, bounds[row], schedule(row)) for row in table.rows]


def with_former_intervals(
    table: Table, entrants: Iterable[Entrant], rush_games: int, ties: Ties
) -> list[Row]:
    """The listed rows as an earlier release widened them, which a deadline that passed under it keeps.

    A bot had at most one chance for each version among `entrants` of it or of one that shares a person.
    """
    versions, schedule = Counter(each[:2] for each in entrants), rush_games * (len(table.rows) - 1)

    def widened(row: Row) -> Row:
        account, kind, _ = row.entrant
        tries = sum(versions[each, kind] for each in ties.get(account, [account]))
        return _widened(row, row.bound, min(schedule, tries * row.games))

    return [widened(row) for row in table.rows]


def _widened(row: Row, bound: float | None, schedule: float) -> Row:
    if bound is None:
        return row
    chances, quantile = max(1, schedule / row.games), NormalDist().inv_cdf
    return replace(row, bound=bound * quantile(_TAIL / chances) / quantile(_TAIL))


def outranked(eligible: Iterable[Row], ties: Ties) -> dict[Row, Row]:
    """The rows that give way to a better one with which they share a person, each with that row.

    An account's bot and its human share one too.
    """
    kept: dict[Account, Row] = {}
    beaten: dict[Row, Row] = {}
    for row in _places(list(eligible)):
        account = row.entrant.account
        # Some rule sets give one entrant several rows.
        if (better := kept.get(account)) and better.entrant != row.entrant:
            beaten[row] = better
        else:
            for each in ties.get(account, [account]):
                kept.setdefault(each, row)
    return beaten


def prize_places(eligible: Iterable[Row]) -> dict[Row, int]:
    """The place of each listed row, given best first. Ratings that do not compare are placed separately."""
    groups = grouped(eligible, attrgetter("group"))
    return {row: place for rows in groups for row, place in _places(rows).items()}


def _places(rows: list[Row]) -> dict[Row, int]:
    # A lucky start can top the leaderboard, but its interval is wide.
    if all(row.low is not None for row in rows):
        rows = sorted(rows, key=_merit, reverse=True)
    # The leaderboard breaks a tie by who registered first, which must not decide a prize.
    shared: dict[tuple[str | None, float], int] = {}
    return {row: shared.setdefault((row.label, _merit(row)), place) for place, row in enumerate(rows, 1)}


def _merit(row: Row) -> float:
    return level(row.rating if row.low is None else row.low)
