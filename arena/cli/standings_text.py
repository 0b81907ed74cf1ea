"""What `arena standings` prints for a person: the tables, and why they are empty."""

from collections.abc import Iterator

from arena.mean_points import figure_text
from arena.model import Kind
from arena.model.times import as_iso
from arena.ratings import Row, Standings, Table
from bayeselo.command.terminal import table_lines

_FIGURES = ("#", "Rating", "Elo", "Mean", "±", "Games", "Group")


def why_empty(shown: Standings, *, has_results: bool) -> Iterator[str]:
    if any(table.rows for table in shown.tables):
        return
    if not has_results:
        yield "The file holds no results."
    elif waiting := [table for table in shown.tables if table.unlisted]:
        yield f"Nobody is listed: that takes {waiting[0].games_to_list} counted games."
    elif not shown.periods:
        yield "Nobody is listed: no result counts."
    if shown.periods:
        period = shown.periods[-1]
        end = as_iso(period.ended_at - 1)
        yield f"The tables began afresh after {period.name}. For how it ended, say --as-of {end}"


def as_text(shown: Standings, moment: float) -> Iterator[str]:
    yield f"As of {as_iso(moment)}"
    for table in shown.tables:
        if table.rows or table.unlisted:
            yield from ("", table.name, *_lines(table), *table.notes)


def _lines(table: Table) -> Iterator[str]:
    rows = [_cells(row, table.games_to_list) for row in (*table.rows, *table.unlisted)]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    grid = ([row[heading] for heading in headings] for row in rows)
    return table_lines(headings, grid, flush_right=_FIGURES)


def _cells(row: Row, games_to_list: int) -> dict[str, str]:
    def shown(number: float | None) -> str:
        if number is None:
            return ""
        return f"{(number + 0.5) // 1:.0f}" if row.mean is None else figure_text(number, row.decimals)

    marks = ["bot"] * (row.entrant.kind is Kind.BOT) + ["not yet listed"] * (row.rank is None)
    marks += [row.faction] if row.faction and row.faction not in row.name else []
    return {
        "#": str(row.rank or ""),
        "Name": row.name,
        "Rating": shown(row.rating),
        "Elo": shown(row.elo),
        "Mean": shown(row.mean),
        "±": shown(row.bound),
        "Games": str(row.games) if row.rank else f"{row.games}/{games_to_list}",
        "Group": str(row.group or ""),
        "Rank": row.label or "",
        "Notes": ", ".join((*row.badges, *marks)),
    }
