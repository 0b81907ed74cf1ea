"""Files that list each game twice, once from each side."""

import re
from enum import IntEnum

import numpy as np

from bayeselo.errors import UnreadableInput
from bayeselo.readers import vocabulary as words
from bayeselo.readers.header import Columns
from bayeselo.readers.text import quoted
from bayeselo.results import Results, Seating

# Fewer rows than this often mirror each other by chance.
_FEWEST_ROWS = 6


class Mirroring(IntEnum):
    """How many rows need a mirror image before a file is taken to list its games twice."""

    NEVER = 0
    """With colours or venues, a mirror image is the return game."""
    ALL = 1
    ANY = 2
    """Each player may have logged their own games, and spelt the opponents' names differently."""


def mirroring(columns: Columns) -> Mirroring:
    is_settled = columns.is_standard or columns.has_places or "count" in columns.chosen
    if is_settled or columns.seating is not Seating.SIDES or columns.marks in words.VENUES:
        return Mirroring.NEVER
    one, other = (words.key(columns.header[columns.positions[side]]) for side in ("player1", "player2"))
    is_log = re.match("opp|against|versus|vs|gegner", other) and not re.match("opp|challenger", one)
    return Mirroring.ANY if is_log else Mirroring.ALL


def refuse_if_listed_twice(results: Results[str], needed: Mirroring) -> None:
    """Raises `UnreadableInput` if enough games appear again with the sides exchanged and the same winner."""
    if needed is Mirroring.NEVER:
        return
    mirrored = np.minimum(results.counts[:3], results.counts[3:]).sum(axis=0)
    rows = 2 * int(mirrored.sum())
    if rows and (needed is Mirroring.ANY or rows == results.games >= _FEWEST_ROWS):
        pair = mirrored.argmax()
        one, other = (
            quoted(results.names[side[pair]]) for side in (results.pairs.first, results.pairs.second)
        )
        raise UnreadableInput(
            f"{rows:,} rows, such as those of {one} and {other}, may be games listed from both sides: "
            "keep one row for each game, or say --column count= if every row is a game of its own"
        )
