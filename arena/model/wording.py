"""Points, places and results in words, for pages and terminals alike."""

from collections.abc import Sequence

from arena.model import Ending

_MOST_NAMES = 3


def points_text(points: float) -> str:
    """Two decimals at most, or three digits of a number below 1."""
    rounded = round(points, 2) if abs(points) >= 1 else float(f"{round(points, 6):.3g}")
    return f"{rounded + 0.0:,.15g}"


def ordinal(place: int) -> str:
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{suffix}"


def some_names(names: Sequence[str]) -> str:
    """A few names in full, or the first of many and how many more there are."""
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def lineup_text(names: Sequence[str]) -> str:
    return " v ".join(names) if len(names) == 2 else some_names(names)


def verdict_text(names: Sequence[str], ending: Ending) -> str:
    """Who won a game that has a result, or what was scored if nobody is placed below another."""
    if ending.winner is not None:
        return f"{names[ending.winner]} won"
    firsts = [name for name, place in zip(names, ending.among(len(names)).places, strict=True) if place == 1]
    if len(firsts) < len(names):
        return f"{some_names(firsts)} shared first place"
    if len(names) > 1 and ending.points[0] in (0, 0.5):
        return "Draw"
    scored = f"scored {points_text(ending.points[0])}"
    return f"{names[0]} {scored}" if len(names) == 1 else f"Each {scored}"
