"""Sorts the entrants who could win a prize into groups that have met."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from itertools import pairwise

import scipy  # It loads `cluster` at first use, which spares every start of the server.

from arena.model import Account, Entrant
from arena.ratings.standings import Row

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
