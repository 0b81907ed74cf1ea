"""What `arena standings` prints for a person: the tables, and why results or players are missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from arena.model import Kind
from arena.ratings import Book, Result, Row, Standings, Table
from bayeselo.command.terminal import printable, width

_MOST_LINES_NAMED = 5


def not_counted(book: Book, results: Sequence[Result], moment: float) -> Iterator[str]:
    lines_by_reason = defaultdict(list)
    too_late = f"It was played after {_written(moment)}."
    for result in results:
        if reason := too_late if result.played_at > moment else book.verdict(result, moment).reason:
            lines_by_reason[reason].append(result.number)
    for reason, lines in lines_by_reason.items():
        named, more = ", ".join(map(str, lines[:_MOST_LINES_NAMED])), len(lines) - _MOST_LINES_NAMED
        where = f"line{'s' * (len(lines) > 1)} {named}" + (f" and {more:,} more" if more > 0 else "")
        yield f"Not counted, {where}: {reason}"


def why_empty(shown: Standings, results: Sequence[Result]) -> Iterator[str]:
    if any(table.rows for table in shown.tables):
        return
    if not results:
        yield "The file holds no results."
    elif waiting := [table for table in shown.tables if table.unlisted]:
        yield f"Nobody is listed: that takes {waiting[0].games_to_list} counted games."
    elif not shown.periods:
        yield "Nobody is listed: no result counts."
    if shown.periods:
        period = shown.periods[-1]
        end = _written(period.ended_at - 1)
        yield f"The tables began afresh after {period.name}. For how it ended, say --as-of {end}"


def as_text(shown: Standings, moment: float) -> Iterator[str]:
    yield f"As of {_written(moment)}"
    for table in shown.tables:
        if table.rows or table.unlisted:
            yield from ("", table.name, *_aligned(_grid(table)), *table.notes)


def _grid(table: Table) -> list[list[str]]:
    rows = [_cells(row, table.games_to_list) for row in (*table.rows, *table.unlisted)]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    return [headings, *([row[heading] for heading in headings] for row in rows)]


def _cells(row: Row, games_to_list: int) -> dict[str, str]:
    def whole(number: float | None) -> str:
        return "" if number is None else f"{(number + 0.5) // 1:.0f}"

    marks = ["bot"] * (row.entrant.kind is Kind.BOT) + ["not yet listed"] * (row.rank is None)
    marks += [row.faction] if row.faction and row.faction not in row.name else []
    return {
        "#": str(row.rank or ""),
        "Name": row.name,
        "Rating": whole(row.rating),
        "Elo": whole(row.elo),
        "±": whole(row.bound),
        "Games": str(row.games) if row.rank else f"{row.games}/{games_to_list}",
        "Group": str(row.group or ""),
        "Rank": row.label or "",
        "Notes": ", ".join((*row.badges, *marks)),
    }


def _aligned(grid: list[list[str]]) -> Iterator[str]:
    grid = [[printable(cell) for cell in row] for row in grid]
    widths = [max(map(width, column)) for column in zip(*grid, strict=True)]
    for row in grid:
        cells = []
        for heading, cell, room in zip(grid[0], row, widths, strict=True):
            gap = " " * (room - width(cell))
            cells.append(cell + gap if heading in ("Name", "Rank", "Notes") else gap + cell)
        yield "  ".join(cells).rstrip()


def _written(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"
