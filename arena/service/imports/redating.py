"""Recognises earlier imports in a file whose dates have all changed. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from arena.model.times import as_datetime
from arena.ratings import Result, Seat
from arena.results_file.rows import FileRow, FileSeat

_DAY = 24 * 3600
_WORKBOOK_EPOCHS_APART = 1462 * _DAY
# A sheet may have had a few scores or names corrected along with its dates.
_LEAST_SHARE_IN_SEQUENCE = 0.8

Scores = frozenset[tuple[str, float]]


def repetitions(
    earlier: Iterable[Sequence[Result]], new: Iterable[FileRow]
) -> Iterator[tuple[Sequence[Result], bool]]:
    """The earlier imports that the file repeats. It may hold several, and further games after them.

    With each comes whether the dates differ as only a misreading makes them. If not, they may be rematches.
    """
    rows = sorted(new, key=attrgetter("played_at"))
    sequence, start = [scores_of(row) for row in rows], 0
    misread = {
        (scores, second // 60)
        for row, scores in zip(rows, sequence, strict=True)
        for second in _misreadings(row.played_at)
    }
    others = []
    for results in earlier:
        old = [scores_of(result) for result in sorted(results, key=attrgetter("played_at", "number"))]
        times = [each.played_at for each in results if (scores_of(each), each.played_at // 60) in misread]
        if len(times) > len(old) / 2:
            start += len(old)
            # One day's games, or a few among many, may well be played again on the mirrored date.
            yield results, len(times) > len(rows) / 2 and len({at // _DAY for at in times}) > 1
        else:
            others.append((old, results))
    # The longest and latest first, since a short import may match the start of another by chance.
    others = sorted(others, key=lambda each: len(each[0]))[::-1]
    while found := next((each for each in others if _is_alike(each[0], sequence, start)), None):
        others.remove(found)
        start += len(found[0])
        yield found[1], False


def scores_of(game: FileRow | Result) -> Scores:
    """Points stand in for scores where there are any, since every solo game has the same score."""
    if isinstance(game, FileRow):
        return frozenset((seat.name.casefold(), _figure(seat)) for seat in game.seats)
    return frozenset((seat.entrant.account.name.casefold(), _figure(seat)) for seat in game.seats)


def _figure(seat: FileSeat | Seat) -> float:
    return seat.score if seat.points is None else seat.points


def _is_alike(old: Sequence[Scores], sequence: Sequence[Scores], start: int) -> bool:
    new = sequence[start : start + len(old)]
    in_sequence = sum(one == other for one, other in zip(old, new, strict=False))
    return in_sequence >= _LEAST_SHARE_IN_SEQUENCE * len(old) or Counter(old) == Counter(new)


def _misreadings(played_at: float) -> Iterator[float]:
    """The time as it is read with a workbook's other epoch, or with its day and month exchanged."""
    yield from (played_at - _WORKBOOK_EPOCHS_APART, played_at + _WORKBOOK_EPOCHS_APART)
    date = as_datetime(played_at)
    if date.day <= 12 and date.day != date.month:
        yield date.replace(month=date.day, day=date.month).timestamp()
