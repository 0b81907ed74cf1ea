"""Games reduced to one record for each pair of players. Nothing later depends on the number of games."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import starmap
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeselo.arrays import Floats, Ints
from bayeselo.pairs import Pairs, merged, numbered, who_played
from bayeselo.rankings import Ranking, Records, pair_weight, tables_of

Name = TypeVar("Name", bound=Hashable)
Game: TypeAlias = tuple[Name, Name, str | float] | tuple[Name, Name, str | float, int] | Ranking[Name]

WHITE_WINS, DRAW, BLACK_WINS, UNFINISHED = range(4)
OUTCOMES: dict[str | float, int] = {
    "1-0": WHITE_WINS,
    "1/2-1/2": DRAW,
    "0-1": BLACK_WINS,
    "*": UNFINISHED,
    1: WHITE_WINS,
    0.5: DRAW,
    0: BLACK_WINS,
}
MOST_GAMES_IN_A_ROW = 10**12
_BATCH = 250_000
# Far below the least weight of a pair, and far above what rounding leaves of one.
_ROUNDING = 1e-6


class Seating(IntEnum):
    """What the order of a game's two players means. Each says less than the one before."""

    COLOURS = 0
    """White, then Black."""
    SIDES = 1
    """Two other sides, such as home and away, or more than two."""
    WINNER_FIRST = 2


@dataclass(frozen=True, eq=False, repr=False)
class Results(Generic[Name]):
    """Counted games. `a + b` merges two sets, and `a - b` takes games back.

    `counts` has a column for each pair and six rows: the first player's wins, draws and losses as White,
    then as Black. A pair out of a larger game has no colours, so half of its weight goes to each.
    `unfinished` and `self_play` count the games that were left out.
    """

    names: tuple[Name, ...]
    pairs: Pairs
    counts: Floats
    unfinished: int = 0
    self_play: int = 0
    seating: Seating = Seating.COLOURS
    stored_records: Records | None = None
    """Kept only if some game had more than two sides. Otherwise they follow from `counts`."""

    def __post_init__(self) -> None:
        self.counts.flags.writeable = False

    @staticmethod
    def from_games(games: Iterable[Game[Name]]) -> "Results[Name]":
        """Count `(white, black, result)` or `(white, black, result, count)` tuples, and `Ranking`s."""
        numbers: dict[Name, int] = {}
        tally = Tally()
        cells: list[float] = []
        rankings: list[Ranking[Name]] = []
        for game in games:
            if not isinstance(game, tuple) and isinstance(game, Ranking):
                if len(game.players) > 2:
                    rankings.append(game)
                    continue
                game = game.as_pair()
            if len(game) not in (3, 4):
                raise ValueError(f"a game is (white, black, result) with an optional count, not {game!r}")
            cells += (
                numbers.setdefault(game[0], len(numbers)),
                numbers.setdefault(game[1], len(numbers)),
                _outcome(game[2]),
                game[3] if len(game) == 4 else 1,
            )
            if len(cells) == 4 * _BATCH:
                tally.add_rows(cells)
                cells = []
        tally.add_rows(cells)
        return sum(starmap(_ranked, tables_of(rankings)), tally.results(tuple(numbers)))

    @staticmethod
    def from_arrays(
        white: ArrayLike, black: ArrayLike, result: ArrayLike, count: ArrayLike | None = None
    ) -> "Results[Any]":
        """Count games given as columns of equal length. Players are integers or strings."""
        columns = [np.asarray(column) for column in (white, black, result, count) if column is not None]
        if any(column.ndim != 1 or len(column) != len(columns[0]) for column in columns):
            raise ValueError("white, black, result and count must be flat and of equal length")
        names, whites, blacks = numbered(columns[0], columns[1])
        tally = Tally()
        tally.add(whites, blacks, _outcomes(columns[2]), None if count is None else _counts(columns[3]))
        return tally.results(names)

    def __add__(self, other: "Results[Name]") -> "Results[Name]":
        newcomers = tuple(name for name in other.names if name not in self.numbers)
        names = self.names + newcomers
        numbers = self.numbers | {name: number for number, name in enumerate(newcomers, len(self.names))}
        renumbered = np.array([numbers[name] for name in other.names], np.int64)
        pairs, counts = merged(self.pairs, self.counts, *other._renumbered(renumbered, len(numbers)))
        left_out = self.unfinished + other.unfinished, self.self_play + other.self_play
        has_records = self.stored_records or other.stored_records
        records = self.records.plus(other.records, renumbered, len(names)) if has_records else None
        return Results(names, pairs, counts, *left_out, max(self.seating, other.seating), records)

    def __sub__(self, other: "Results[Name]") -> "Results[Name]":
        """A pair or a player that is left with no game drops out."""
        stored = other.stored_records
        left = self + replace(other, counts=-other.counts, stored_records=stored and stored.negated())
        if left.counts.min(initial=0) < -_ROUNDING:
            raise ValueError("a game was removed that had never been added")
        whole = left.counts.round()
        counts = np.where(np.abs(left.counts - whole) < _ROUNDING, whole, left.counts)
        return replace(left, counts=counts, unfinished=self.unfinished, self_play=self.self_play)._only(
            counts.sum(axis=0) > 0
        )

    def __repr__(self) -> str:
        return f"<Results of {self.games} games between {len(self.names)} players>"

    @cached_property
    def numbers(self) -> dict[Name, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def games_by_pair(self) -> Floats:
        """Each pair's weight, to which a game of two adds 1."""
        games: Floats = self.counts.sum(axis=0)
        return games

    @cached_property
    def weight_by_player(self) -> Floats:
        return self.pairs.sum_by_player(self.games_by_pair, self.games_by_pair)

    @cached_property
    def records(self) -> Records:
        if self.stored_records:
            return self.stored_records
        by_first = self.counts[:3] + self.counts[3:]
        outcomes = starmap(self.pairs.sum_by_player, zip(by_first, by_first[::-1], strict=True))
        return Records(np.array([self.weight_by_player, *outcomes]), self.games, 0)

    @property
    def games_by_player(self) -> Floats:
        return self.stored_records.by_player[0] if self.stored_records else self.weight_by_player

    @property
    def games(self) -> int:
        return self.stored_records.games if self.stored_records else int(self.games_by_pair.sum())

    @property
    def draws(self) -> float:
        """The drawn games. Ties in larger games count by their share of the weight."""
        return self.as_games(float(self.counts[1::3].sum()))

    @property
    def has_first_move(self) -> bool:
        """False if every game had more than two sides."""
        return not self.stored_records or self.stored_records.larger_games < self.games

    def as_games(self, weight: float) -> float:
        """The number of games that so much of the pairs' weight stands for."""
        return self.games * (weight / float(self.games_by_pair.sum())) if self.stored_records else weight

    def without(self, names: Iterable[Name]) -> "Results[Name]":
        """The results without these players' games, and without anyone who played no others."""
        gone = np.zeros(len(self.names), bool)
        gone[[self.numbers[name] for name in names]] = True
        if self.stored_records and gone.any():
            raise ValueError("a player cannot be removed once games of more than two sides are counted")
        return self._only(~(gone[self.pairs.first] | gone[self.pairs.second]))

    def _only(self, kept: NDArray[np.bool_]) -> "Results[Name]":
        names, pairs = who_played(self.names, self.pairs.first[kept], self.pairs.second[kept])
        stored = self.stored_records
        records = (
            stored.of([self.numbers[name] for name in names]) if stored and stored.larger_games else None
        )
        counts = self.counts.compress(kept, axis=1)
        return replace(self, names=names, pairs=pairs, counts=counts, stored_records=records)

    def _renumbered(self, numbers: Ints, players: int) -> tuple[Pairs, Floats]:
        one, other = numbers[self.pairs.first], numbers[self.pairs.second]
        first, second = np.minimum(one, other), np.maximum(one, other)
        order = np.argsort(first * players + second)
        # Seen from the other player, the six rows come in reverse.
        counts = np.where(one < other, self.counts, self.counts[::-1])
        return Pairs(players, first[order], second[order]), counts.take(order, axis=1)


class Tally:
    """Counts batches of games between numbered players, in memory that follows the number of pairs.

    A game becomes one integer key: the pair's two players, then its row of `Results.counts`.
    """

    _PLAYER_BITS = 29
    _CELL_BITS = 3

    def __init__(self) -> None:
        self._single_games: list[Ints] = []
        self._counted: list[tuple[Ints, Ints]] = []
        self._held = 0
        self._room = 8 * _BATCH
        self.rows = 0
        self.unfinished = 0
        self.self_play = 0

    def add_rows(self, cells: Sequence[float]) -> None:
        """Add games given as white, black, outcome and count, one game after another."""
        white, black, outcome, count = np.array(cells).reshape(-1, 4).T
        counts = _counts(count)
        columns = white.astype(np.int64), black.astype(np.int64), outcome.astype(np.int64)
        self.add(*columns, None if (counts == 1).all() else counts)

    def add(self, white: Ints, black: Ints, outcome: Ints, count: Ints | None = None) -> None:
        if not len(white):
            return
        self.rows += len(white)
        players = int(max(white.max(), black.max())) + 1
        if count is None and 4 * players**2 < len(white):
            white, black, outcome, count = _tabulated(white, black, outcome, players)
        unfinished = outcome == UNFINISHED
        left_out = unfinished | (white == black)
        if count is not None:
            left_out |= count == 0
        if left_out.any():
            weight = np.ones_like(white) if count is None else count
            self.unfinished += int(weight[unfinished].sum())
            self.self_play += int(weight[left_out & ~unfinished].sum())
            white, black, outcome = white[~left_out], black[~left_out], outcome[~left_out]
            count = None if count is None else count[~left_out]
        keys = np.minimum(white, black)
        keys <<= self._PLAYER_BITS
        keys |= np.maximum(white, black)
        keys <<= self._CELL_BITS
        cells = outcome.astype(np.int8)
        keys |= cells + (white > black) * (5 - 2 * cells)
        if count is None:
            self._single_games.append(keys)
        else:
            self._counted.append((keys, count))
        self._held += len(keys)
        if self._held > self._room:
            self._compact()

    def results(self, names: tuple[Name, ...]) -> Results[Name]:
        """Everything added so far. Players with no game that counts are dropped."""
        keys, totals = self._compact()
        pair_keys = keys >> self._CELL_BITS
        opens_pair = _differs_from_previous(pair_keys)
        pair_keys = pair_keys[opens_pair]
        counts = np.zeros((6, len(pair_keys)))
        cells = (keys & (1 << self._CELL_BITS) - 1) * len(pair_keys) + np.cumsum(opens_pair) - 1
        counts.ravel()[cells] = totals
        first, second = pair_keys >> self._PLAYER_BITS, pair_keys & (1 << self._PLAYER_BITS) - 1
        return Results(*who_played(names, first, second), counts, self.unfinished, self.self_play)

    def _compact(self) -> tuple[Ints, Ints]:
        # Sorting keys alone is several times faster than sorting them with their counts.
        keys = np.concatenate([np.empty(0, np.int64), *self._single_games])
        keys.sort()
        starts = np.flatnonzero(_differs_from_previous(keys))
        keys, totals = keys[starts], np.diff(starts, append=len(keys))
        if self._counted:
            keys, totals = map(np.concatenate, zip(*self._counted, (keys, totals), strict=True))
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
            starts = np.flatnonzero(_differs_from_previous(keys))
            keys, totals = keys[starts], np.add.reduceat(totals[order], starts)
        self._single_games, self._counted, self._held = [], [(keys, totals)], len(keys)
        self._room = max(self._room, 2 * len(keys))
        return keys, totals


def _ranked(names: tuple[Name, ...], players: Ints, places: Floats, count: NDArray[Any]) -> Results[Name]:
    """Counts games of one size, above two. `players` and `places` have a row for each side."""
    sides, count, tally = len(players), _counts(count), Tally()
    sits_twice = (np.diff(np.sort(players, axis=0), axis=0) == 0).any(axis=0)
    self_play, count = int(count[sits_twice].sum()), np.where(sits_twice, 0, count)
    for side in range(1, sides):
        outcomes = DRAW + np.sign(places[:side] - places[side]).astype(np.int64)
        tally.add(
            players[:side].ravel(), np.tile(players[side], side), outcomes.ravel(), np.tile(count, side)
        )
    pairs = tally.results(names)
    if not pairs.names:
        return replace(pairs, self_play=self_play)
    by_player, games = pairs.records.by_player / [[sides - 1], [1], [1], [1]], int(count.sum())
    weights = np.tile(pairs.counts[:3] + pairs.counts[3:], (2, 1)) * pair_weight(sides) / 2
    return Results(
        pairs.names, pairs.pairs, weights, 0, self_play, Seating.SIDES, Records(by_player, games, games)
    )


def _tabulated(white: Ints, black: Ints, outcome: Ints, players: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Equal games merged by way of a table, which beats sorting when the players are few."""
    cells = white * players
    cells += black
    cells *= 4
    cells += outcome
    table = np.bincount(cells, minlength=4 * players**2).reshape(players, players, 4)
    white, black, outcome = table.nonzero()
    return white, black, outcome, table[white, black, outcome]


def _differs_from_previous(values: Ints) -> NDArray[np.bool_]:
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def _outcome(result: str | float) -> int:
    try:
        return OUTCOMES[result]
    except KeyError:
        raise ValueError(f"a result is '1-0', '0-1', '1/2-1/2', '*', 1, 0 or 0.5, not {result!r}") from None


def _outcomes(results: NDArray[Any]) -> Ints:
    if results.dtype.kind in "biuf":
        drawn, lost = results == 0.5, results == 0
        if (drawn | lost | (results == 1)).all():
            outcomes: Ints = (DRAW * drawn.view(np.int8) + BLACK_WINS * lost.view(np.int8)).astype(np.int64)
            return outcomes
    return np.fromiter(map(_outcome, results.tolist()), np.int64, len(results))


def _counts(counts: NDArray[Any]) -> Ints:
    if counts.dtype.kind not in "biuf" or not np.all(
        (counts >= 0) & (counts <= MOST_GAMES_IN_A_ROW) & (counts == np.floor(counts))
    ):
        raise ValueError(f"a count is a whole number from 0 to {MOST_GAMES_IN_A_ROW:,}")
    return counts.astype(np.int64)
