"""Rule sets: from results to standings, behind one protocol and found by entry point. Pure."""

from functools import cache
from importlib.metadata import entry_points

from arena.ratings.export import as_csv, as_json
from arena.ratings.protocol import Book, FittedBook, Rule, RuleSet
from arena.ratings.reporting import Confirmation, Reporting
from arena.ratings.results import (
    Constants,
    Counted,
    Details,
    Facts,
    Finish,
    Result,
    Seat,
    Source,
    State,
    Tournament,
)
from arena.ratings.standings import Champion, Estimate, Period, Row, Standings, Table
from arena.ratings.verdicts import Change, Curve, Point, Verdict

__all__ = [
    "DEFAULT_RULES",
    "POINTS_RULES",
    "Book",
    "Champion",
    "Change",
    "Confirmation",
    "Constants",
    "Counted",
    "Curve",
    "Details",
    "Estimate",
    "Facts",
    "Finish",
    "FittedBook",
    "Period",
    "Point",
    "Reporting",
    "Result",
    "Row",
    "Rule",
    "RuleSet",
    "Seat",
    "Source",
    "Standings",
    "State",
    "Table",
    "Tournament",
    "Verdict",
    "as_csv",
    "as_json",
    "rule_set_class",
    "rule_set_names",
]

DEFAULT_RULES = "bayeselo"
POINTS_RULES = "average"
_GROUP = "arena.rules"


def rule_set_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def rule_set_class(name: str) -> type[RuleSet]:
    """The class behind a rule set's name. Raises KeyError if no installed package provides it."""
    found: type[RuleSet] = entry_points(group=_GROUP)[name].load()
    return found
