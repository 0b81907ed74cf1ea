"""The results of a match that is more than wins and losses between two: each bot's places and points."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import msgspec

from arena.local.elo import CONFIDENCE, PAIRS_FOR_AN_INTERVAL
from arena.local.intervals import Interval, points_interval, score_interval
from arena.local.rotation import lineup_of, rotation_of
from arena.local.saved_game import SavedGame
from arena.model import Ending, sides_of
from arena.model.wording import ordinal
from bayeselo.command.terminal import counted, table_lines


@dataclass
class _BotResults:
    label: str
    scores: list[float] = field(default_factory=list)
    """Its mean in each complete rotation, as are `points`."""
    points: list[float] = field(default_factory=list)
    places: Counter[int] = field(default_factory=Counter)
    out: Counter[str] = field(default_factory=Counter)


class MatchRanking:
    """Ranks a match's bots over its complete rotations, in which all have had the same sides and seed."""

    def __init__(self, labels: Sequence[str], sides: int, *, by_points: bool) -> None:
        self._bots = [_BotResults(label) for label in labels]
        self._sides = sides
        self._by_points = by_points or sides == 1
        self._unfinished: dict[int, dict[int, Ending]] = {}
        self._endings: Counter[bool] = Counter()
        """How many games have a result, and how many have none."""
        self._distinct: set[int] = set()

    def add(self, game: SavedGame) -> None:
        self._endings[game.ending.is_result] += 1
        if not game.ending.is_result:
            return
        self._distinct.add(zlib.crc32(msgspec.json.encode([game.names, [each[:2] for each in game.actions]])))
        for side, reason in game.ending.out.items():
            self._lineup(game.number)[side].out[reason] += 1
        rotation = rotation_of(game.number, len(self._bots))
        self._unfinished.setdefault(rotation, {})[game.number] = game.ending
        if len(self._unfinished[rotation]) == len(self._bots):
            self._count(self._unfinished.pop(rotation))

    def _lineup(self, number: int) -> list[_BotResults]:
        return [self._bots[bot] for bot in lineup_of(number, len(self._bots), self._sides)]

    def _count(self, rotation: dict[int, Ending]) -> None:
        for bot in self._bots:
            bot.scores.append(0.0)
            bot.points.append(0.0)
        for number, ending in rotation.items():
            for side, bot in zip(sides_of(self._sides), self._lineup(number), strict=True):
                bot.scores[-1] += (ending.score(side) or 0.0) / self._sides
                bot.points[-1] += ending.points[side] / self._sides
                bot.places[ending.places[side]] += 1

    @property
    def _rotations(self) -> int:
        return len(self._bots[0].scores)

    def _merits(self, bot: _BotResults) -> list[float]:
        return bot.points if self._by_points else bot.scores

    def _ranked(self) -> list[_BotResults]:
        return sorted(self._bots, key=lambda bot: -sum(self._merits(bot))) if self._rotations else []

    def progress_line(self, games: int) -> str:
        form = _points if self._by_points else _share
        means = (f"  {bot.label} {form(fmean(self._merits(bot)))}" for bot in self._ranked())
        return f"{self._endings.total()}/{games}{''.join(means)}"

    def summary_lines(self) -> list[str]:
        if not self._rotations:
            return ["Nothing is known until every bot has had every side.", *self._cautions()]
        measure = "mean points" if self._by_points else "score, the share of the others that a bot is above"
        games = counted(self._rotations * len(self._bots), "game")
        lines = [f"Ranked by {measure}, over {games}.", *self._table()]
        if self._rotations < PAIRS_FOR_AN_INTERVAL:
            lines.append(f"Intervals need {PAIRS_FOR_AN_INTERVAL * len(self._bots)} games.")
        else:
            lines += [self._lead(*neighbours) for neighbours in pairwise(self._ranked())]
        return lines + self._cautions()

    def _table(self) -> list[str]:
        has_intervals, rows = self._rotations >= PAIRS_FOR_AN_INTERVAL, []
        for bot in self._ranked():
            row = {"Bot": bot.label, "Points": _points(fmean(bot.points))}
            if self._sides > 1:
                row |= {ordinal(place): str(bot.places[place]) for place in range(1, self._sides + 1)}
                row["Score"] = _share(fmean(bot.scores))
            if has_intervals:
                row["Points"] += f" ({_span(points_interval(bot.points), is_points=True)})"
            if has_intervals and self._sides > 1:
                row["Score"] += f" ({_span(score_interval(bot.scores), is_points=False)})"
            rows.append(row)
        headings = list(rows[0])
        lines = table_lines(headings, [list(row.values()) for row in rows], flush_right=headings[1:])
        return [*lines, *([f"In brackets are {CONFIDENCE:.0%} intervals."] if has_intervals else [])]

    def _lead(self, ahead: _BotResults, behind: _BotResults) -> str:
        """Taken rotation by rotation, so that the luck of each seed cancels out."""
        gaps = [a - b for a, b in zip(self._merits(ahead), self._merits(behind), strict=True)]
        interval = points_interval(gaps) if self._by_points else score_interval(gaps, least=-1)
        lead = f"{_points(fmean(gaps))} points a game" if self._by_points else _share(fmean(gaps))
        doubt = "" if interval[0] > 0 else ", which may be luck"
        span = _span(interval, is_points=self._by_points)
        return f"{ahead.label} leads {behind.label} by {lead} ({span}){doubt}."

    def _cautions(self) -> list[str]:
        cautions = []
        for bot in (bot for bot in self._bots if bot.out):
            causes = ", ".join(f"{why.replace('_', ' ')} {count}" for why, count in bot.out.most_common())
            cautions.append(f"{bot.label} went out of {counted(bot.out.total(), 'game')}: {causes}.")
        if void := self._endings[False]:
            cautions.append(f"{counted(void, 'game')} had no result.")
        if left_out := sum(map(len, self._unfinished.values())):
            cautions.append(
                f"The figures leave out {counted(left_out, 'game')} whose rotation is incomplete."
            )
        if 2 * len(self._distinct) <= self._endings[True] > 0:
            cautions.append(
                f"Most games repeat another: there are only {len(self._distinct)} different ones."
            )
        return cautions


def _points(value: float) -> str:
    return f"{value:z,.2f}"


def _share(value: float) -> str:
    return f"{value:z.1%}"


def _span(interval: Interval, *, is_points: bool) -> str:
    return " to ".join(map(_points if is_points else _share, interval))
