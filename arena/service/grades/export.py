"""The cells that grades add to the export of the frozen standings."""

from collections.abc import Mapping
from decimal import Decimal

from arena.model import Account, Json
from arena.service.deadlines.frozen import FrozenStandings
from arena.service.grades.views import Grade


def grade_cells(frozen: FrozenStandings, grades: Mapping[Account, Grade]) -> dict[str | None, Json]:
    """By username. None stands for a student who has no account."""
    cells: dict[str | None, Json] = {None: {"grade": 0}}
    for account, grade in grades.items():
        # A grade that waits for its place has counted the standings' games already.
        left = max(grade.games_left, frozen.games_left + sum(each.games_left for each in grade.baselines))
        points = None if grade.points is None else Decimal(f"{grade.points:.10g}")
        cells[account.name] = {"grade": points, "games_left": left}
    return cells
