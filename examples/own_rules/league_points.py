"""An organiser's own rule set: three points for a win and one for a draw."""

from collections import Counter
from typing import ClassVar

from msgspec import Struct

from arena.model import Entrant
from arena.ratings import Change, Constants, Reporting, Result, Row, Rule, Standings, Verdict
from arena.ratings.chronicle import Chronicle
from arena.ratings.mechanics import draw_up
from arena.ratings.results import unversioned
from arena.ratings.verdicts import PRACTICE
from arena.setting_types import Count


class Points(Struct, frozen=True):
    win_points: Count = 3
    draw_points: Count = 1

    fitted: ClassVar[bool] = False
    rates_versions: ClassVar[bool] = False

    @property
    def reporting(self) -> Reporting:
        return Reporting(draws=True, practice=True)

    def describe(self) -> tuple[Rule, ...]:
        return (Rule("Points", f"{self.win_points} for a win and {self.draw_points} for a draw."),)

    def open_book(self, constants: Constants | None = None) -> Chronicle:
        return Chronicle(lambda facts: Tally(self))


class Tally:
    def __init__(self, rules: Points) -> None:
        self.worth = {1: rules.win_points, 0.5: rules.draw_points, 0: 0}
        self.points: Counter[Entrant] = Counter()
        self.games: Counter[Entrant] = Counter()
        self.counted = 0

    def play(self, result: Result) -> Verdict:
        if result.details.practice:
            return PRACTICE
        self.counted += 1
        return Verdict(tuple(self._award(unversioned(seat.entrant), seat.score) for seat in result.seats))

    def standings(self, as_of: float) -> Standings:
        rows = [Row(who, who.account.name, self.points[who], games) for who, games in self.games.items()]
        return Standings((draw_up("points", "Points", rows, self.counted),))

    def _award(self, who: Entrant, score: float) -> Change:
        before, gain = self.points[who], self.worth[score]
        self.points[who] += gain
        self.games[who] += 1
        return Change(who, who.account.name, "points", before, before + gain, "{} + {}.", (before, gain))
