"""Games from CSV, as programs write it and as spreadsheets save it."""

import codecs
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from io import BufferedIOBase, TextIOWrapper
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from bayeselo.errors import BadLine, UnreadableInput
from bayeselo.readers import text
from bayeselo.readers.byes import is_bye
from bayeselo.readers.collector import Collector, Memo
from bayeselo.readers.counts import count_in
from bayeselo.readers.csv_rows import (
    MOST_TITLE_LINES,
    Shape,
    lines_of,
    possible_headers,
    rows_of,
    too_many_cells,
)
from bayeselo.readers.header import NEEDS, Columns, find_columns
from bayeselo.readers.headings import NearlyAHeader
from bayeselo.readers.mirrored import mirroring
from bayeselo.readers.outcomes import Outcomes, ending
from bayeselo.readers.ranking_header import find_ranking_columns
from bayeselo.readers.ranking_table import collect_rankings
from bayeselo.readers.unplayed import Unplayed, described
from bayeselo.readers.vocabulary import COLOURS, GAME_FIELDS, UNRATED_ENDINGS, key
from bayeselo.results import UNFINISHED, Seating

# The csv module takes no bytes. This carries them through it, so that each distinct cell is decoded once.
_BYTES = "latin-1"
_BYTE_ORDER_MARK = codecs.BOM_UTF8.decode(_BYTES)
_CELLS_IN_A_BATCH = 200_000
_MOST_ROWS_REMEMBERED = 100_000
_MOST_PROBLEMS = 100
_NO_HEADER = Columns(
    {"player1": 0, "player2": 1, "result": 2},
    ("white", "black", "result"),
    Seating.COLOURS,
    COLOURS[0],
    is_standard=True,
)


class _Layout(NamedTuple):
    separator: str
    lines_above: int
    columns: Columns


def read_csv(
    stream: BufferedIOBase,
    collector: Collector,
    chosen: Mapping[str, str],
    warn: Callable[[str], None],
    explain: Callable[[str], None],
) -> None:
    """Collect every row. Raises `UnreadableInput`, with the line of each bad one."""
    lines = lines_of(TextIOWrapper(stream, _BYTES), _BYTE_ORDER_MARK)  # type: ignore[type-var]
    top = list(islice(lines, MOST_TITLE_LINES))
    if not "".join(top).strip():
        return
    try:
        layout = _layout(top, chosen)
    except UnreadableInput:
        if not (ranked := _ranking_layout(top, chosen)):
            raise
        explain(f"read {ranked.columns.reading()}")
        collect_rankings(_tidy_rows(chain(top, lines), ranked), ranked.columns, collector, warn)
        return
    columns = layout.columns
    if reading := columns.reading():
        explain(f"read {reading}")
    collector.mirroring = max(collector.mirroring, mirroring(columns))
    collector.seating = max(collector.seating, columns.seating)
    outcomes = Outcomes(columns)
    if problems := _collect(chain(top, lines), layout, outcomes, collector, warn):
        raise UnreadableInput(*problems)
    outcomes.finish()
    if outcomes.has_scores:
        explain("a score such as 3-1 is one game, won by the side with more")


def _collect(
    lines: Iterator[str],
    layout: _Layout,
    outcomes: Outcomes,
    collector: Collector,
    warn: Callable[[str], None],
) -> list[str]:
    """Returns what is wrong with the bad rows."""
    separator, lines_above, columns = layout
    places, width = columns.positions, len(columns.header)
    first, second, count = places["player1"], places["player2"], places.get("count")
    fields = [field for field in places if field != "count"]
    unplayed = Unplayed(columns)
    deciding = itemgetter(*(places[field] for field in fields), *unplayed.places)
    # In most files the result's cell and any remarks are enough, and looking up more would slow them.
    is_plain = set(fields) == {"player1", "player2", "result"}
    telling = itemgetter(*unplayed.places if is_plain else [first])

    def without_names(cells: str | tuple[str, ...]) -> int | None:
        tidy = [_tidy(cell) for cell in ([cells] if isinstance(cells, str) else cells)]
        with suppress(UnreadableInput):
            if is_plain and not unplayed.sign(tidy, ("", "")):
                return outcomes.plain(tidy[unplayed.places.index(places["result"])])
        return None

    def with_names(cells: Sequence[str]) -> int | str | None:
        """The outcome, the words for a game that was not played, or None for a repeat of the header."""
        tidy = [_tidy(cell) for cell in cells]
        row = dict(zip(fields, tidy, strict=False))
        if (
            all(key(cell) == key(columns.header[places[field]]) for field, cell in row.items())
            and not columns.is_numbered
        ):
            return None
        names = row["player1"], row["player2"]
        if sign := unplayed.sign(tidy[len(fields) :], names):
            return described(sign, names)
        return _outcome(names, row, outcomes)

    plain, decided = Memo(without_names), Memo(with_names)
    players = Memo[str, int | None](lambda cell: collector.number(cell.encode(_BYTES)))
    counts = Memo[str, int](lambda cell: count_in(_decoded(cell)))
    cells: list[float] = []
    problems: list[str] = []
    not_played: list[str] = []
    outcome: int | str | None
    line = lines_above + 1
    try:
        for line, row in rows_of(lines, Shape(separator, width, places.values()), lines_above):
            if len(row) < width:
                row += [""] * (width - len(row))
            white, black = players[row[first]], players[row[second]]
            if white is None or black is None or len(row) > width:
                _refuse_if_misshapen([_decoded(cell) for cell in row], layout)
            if white is not None and black is not None:
                if (outcome := plain[telling(row)]) is None:
                    try:
                        outcome = decided[deciding(row)]
                    except UnreadableInput as error:
                        if len(problems) == _MOST_PROBLEMS - 1:
                            raise
                        problems.append(f"line {line}: {error}")
                    if isinstance(outcome, str):
                        not_played.append(f"{outcome} on line {line}")
                        outcome = UNFINISHED
                if outcome is not None:
                    cells += (white, black, outcome, 1 if count is None else counts[row[count]])
            if len(cells) >= _CELLS_IN_A_BATCH:
                collector.tally.add_rows(cells)
                cells = []
                if len(decided) + len(plain) > _MOST_ROWS_REMEMBERED:
                    decided.clear()
                    plain.clear()
    except BadLine as error:
        return [*problems, str(error)]
    except UnreadableInput as error:
        rest = " (the lines after this were not checked)" if problems else ""
        return [*problems, f"line {line}: {error}{rest}"]
    collector.tally.add_rows(cells)
    if not_played:
        warn(f"games that were not played are left out: {text.some(not_played)}")
    return problems


def _outcome(names: tuple[str, str], cells: dict[str, str], outcomes: Outcomes) -> int:
    is_practice = text.is_yes("practice", cells.get("practice", ""))
    if ending(cells.get("ending", "")) in UNRATED_ENDINGS or is_practice:
        return UNFINISHED
    try:
        return outcomes.read(names, cells)
    except UnreadableInput:
        if any(map(is_bye, names)):
            return outcomes.read(names, cells, may_be_open=True)
        raise


def _decoded(cell: str) -> str:
    return text.decoded(cell.encode(_BYTES))


@lru_cache(maxsize=4096)
def _tidy(cell: str) -> str:
    return text.tidied(_decoded(cell))


def _layout(top: list[str], chosen: Mapping[str, str]) -> _Layout:
    fault = f"this is neither PGN nor CSV with a header that names {NEEDS}"
    near_misses = []
    for number, separator, cells in possible_headers(top):
        row = [cell and _tidy(cell) for cell in cells]
        try:
            if columns := find_columns(row, chosen, GAME_FIELDS):
                return _Layout(separator, number - columns.is_numbered, columns)
        except NearlyAHeader as error:
            near_misses.append(f"line {number}: {error}")
        except UnreadableInput as error:
            raise BadLine(str(error), number) from error
        is_game = len(row) == 3 and len(row[2]) > 2 and text.outcome(row[2]) not in (None, UNFINISHED)
        if is_game and not "".join(top[: number - 1]).strip():
            return _Layout(separator, number - 1, _NO_HEADER)
    raise UnreadableInput(near_misses[0] if near_misses else fault)


def _ranking_layout(top: list[str], chosen: Mapping[str, str]) -> _Layout | None:
    near_misses = []
    for number, separator, cells in possible_headers(top):
        try:
            if columns := find_ranking_columns([cell and _tidy(cell) for cell in cells], chosen, GAME_FIELDS):
                return _Layout(separator, number, columns)
        except NearlyAHeader as error:
            near_misses.append(BadLine(str(error), number))
        except UnreadableInput as error:
            raise BadLine(str(error), number) from error
    if near_misses:
        raise near_misses[0]
    return None


def _tidy_rows(lines: Iterator[str], layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """The filled rows, less repeats of the header, each as wide as the header."""
    separator, lines_above, columns = layout
    width = len(columns.header)
    for line, row in rows_of(lines, Shape(separator, width, columns.positions.values()), lines_above):
        cells = [cell and _tidy(cell) for cell in row] + [""] * (width - len(row))
        if any(cells[width:]):
            raise BadLine(too_many_cells(len(row), width, separator), line)
        if any(cells) and cells != columns.header:
            yield line, cells


def _refuse_if_misshapen(row: list[str], layout: _Layout) -> None:
    """Raise `UnreadableInput` for a row that is neither empty nor two players with the header's cells."""
    separator, _, columns = layout
    if not any(map(text.tidied, row)):
        return
    if any(map(text.tidied, row[len(columns.header) :])):
        raise UnreadableInput(too_many_cells(len(row), len(columns.header), separator))
    if sum(bool(text.tidied(cell)) for cell in row) == 1:
        raise UnreadableInput(
            f"{text.quoted(''.join(row))} is not a game: a row needs two players and a result"
        )
    for field in ("player1", "player2"):
        if not text.tidied(row[columns.positions[field]]):
            raise UnreadableInput(f"the name under {columns.heading(field)} is missing")
