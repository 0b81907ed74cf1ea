"""Text tables, in the columns of the original program."""

import math
from collections.abc import Collection, Iterator, Sequence

from bayeselo.arrays import Floats
from bayeselo.command.terminal import printable, width
from bayeselo.ratings import Player
from bayeselo.results import Results

LARGEST_MATRIX = 2000


def ratings_table(
    players: Sequence[Player[str]], name_width: int, ranks: Collection[int] = ()
) -> Iterator[str]:
    yield f"Rank {_padded('Name', name_width)}   Elo    +    - games score oppo. draws "
    for rank, player in zip(ranks or range(1, len(players) + 1), players, strict=True):
        score = _rounded(50 * (2 * player.wins + player.draws) / player.opponents_met)
        draws = _rounded(100 * player.draws / player.opponents_met)
        yield (
            f"{rank:4} {_padded(player.name, name_width)} {_rounded(player.elo):5} "
            f"{_rounded(player.plus):4} {_rounded(player.minus):4} {player.games:5} {score:4}% "
            f"{_rounded(player.mean_opponent):5} {draws:4}% "
        )


def players_table(names: Sequence[str], results: Results[str]) -> Iterator[str]:
    """Each player's number, games and points."""
    name_width, records = max(14, widest(names)), _records(results)
    yield f"Num. {_padded('Name', name_width)}  games   score "
    for number, name in enumerate(names):
        met = records.get(name, {}).values()
        games, points = sum(games for games, _ in met), sum(points for _, points in met)
        yield f"{number:4} {_padded(name, name_width)} {games:6.0f} {points:7.15g} "


def details_table(players: Sequence[Player[str]], results: Results[str]) -> Iterator[str]:
    """Each player's record, and under it the record against each opponent, best first."""
    name_width, records = widest(results.names), _records(results)
    places = {player.name: place for place, player in enumerate(players)}
    for rank, player in enumerate(players, 1):
        record = _record(player.opponents_met, player.wins + player.draws / 2)
        yield f"{rank:4} {_padded(player.name, name_width)} {_rounded(player.elo):5} {record}"
        for name in sorted(records[player.name], key=places.__getitem__):
            record, elo = _record(*records[player.name][name]), _rounded(players[places[name]].elo)
            yield f"{'':{name_width + 11}} {record} {_padded(name, name_width)} {elo:5}"


def _records(results: Results[str]) -> dict[str, dict[str, tuple[float, float]]]:
    """Each player's games and points against each opponent."""
    records: dict[str, dict[str, tuple[float, float]]] = {name: {} for name in results.names}
    by_first = results.counts[0::3].sum(axis=0) + results.counts[1::3].sum(axis=0) / 2
    columns = results.pairs.first, results.pairs.second, results.games_by_pair, by_first
    for first, second, games, points in zip(*(column.tolist() for column in columns), strict=True):
        one, other = results.names[first], results.names[second]
        records[one][other], records[other][one] = (games, points), (games, games - points)
    return records


def _record(games: float, points: float) -> str:
    return f"{games:5.1f} ({points:5.1f} : {games - points:5.1f})"


def superiority_table(names: Sequence[str], matrix: Floats, name_width: int, cell: int = 3) -> Iterator[str]:
    """The matrix of the chances that the row is stronger than the column, as their first decimals."""
    whole = 10 ** (min(cell, 8) - 1)
    yield " " * (name_width + 1) + "".join(printable(name)[: cell - 1].rjust(cell) for name in names)
    for row, name in enumerate(names):
        cells = (
            "" if column == row or math.isnan(chance) else str(min(int(chance * whole + 1e-7), whole - 1))
            for column, chance in enumerate(matrix[row].tolist())
        )
        yield _padded(name, name_width) + " " + "".join(text.rjust(cell) for text in cells)


def widest(names: Sequence[str]) -> int:
    return max(width(printable(name)) for name in ["Name", *names])


def _padded(name: str, columns: int) -> str:
    name = printable(name)
    return name + " " * (columns - width(name))


def _rounded(value: float) -> int:
    """Rounds to a whole number, with halves going away from zero."""
    return int(value + math.copysign(0.5, value))
