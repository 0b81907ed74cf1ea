"""The `heroes` rule set: nearly fixed points, after the online rating of Heroes of Might and Magic V."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from itertools import cycle
from typing import Annotated, ClassVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from arena.model import Entrant
from arena.model.times import as_datetime
from arena.ratings.chronicle import Chronicle
from arena.ratings.mechanics import amount, draw_up, figure, level, require_distinct
from arena.ratings.protocol import Rule
from arena.ratings.reporting import Reporting, folded, spelling
from arena.ratings.results import Constants, Facts, Result, Seat, Source, Tournament, unversioned
from arena.ratings.standings import Champion, Period, Row, Standings, Table
from arena.ratings.verdicts import DRAWN, NOT_TWO_PLAYERS, PRACTICE, RANKING, SOLO, Change, Verdict
from arena.setting_types import Name, Names, Points, PositiveCount, Share

_TOURNAMENT = "-tournament"
_UNREGISTERED = Verdict(reason="Its tournament is not registered.")
_DUEL = "The opponent's lead, taken as at most ±{0:,g}, is {1:+,.2f}: {2:+g} + {3:g} × {1:,.2f} = {4:+,.2f}."
_MULTIPLAYER = "A game of {0} players: {1:+g}."


class Heroes(Struct, frozen=True):
    start_rating: Points = 750
    """Every table starts afresh from this rating on 1 January."""
    win_points: Points = 30
    """The points won in a game between equals."""
    loss_points: Points = 15
    """The points lost in a game between equals."""
    gap_weight: Share = 0.04
    """How much the gap between the ratings matters."""
    gap_limit: Points = 250
    """The largest gap that counts."""
    multiplayer_win_points: Points = 20
    """What each winner gains in a game of three or more."""
    multiplayer_loss_points: Points = 10
    """What each loser loses in such a game."""
    games_to_list: PositiveCount = 5
    """The games that a player needs in a table to be listed in it."""
    tactician_games: PositiveCount = 10
    """The games that a player needs for the Tactician mark."""
    faction_wins: PositiveCount = 4
    """The wins that a faction's mark needs."""
    categories: Annotated[tuple[Name, ...], Meta(min_length=1, description="a list of one or more names")] = (
        "map",
        "duel",
        "rta",
    )
    """Each has a table. A game that names none goes in the first."""
    multiplayer_categories: Names = ("map",)
    """The categories in which a game may have three or more players."""
    faction_categories: Names = ("map",)
    """The categories in which factions are marked."""
    factions: Names = (
        "Haven",
        "Inferno",
        "Necropolis",
        "Sylvan",
        "Castle",
        "Fortress",
        "Clans",
        "Great Horde",
    )
    """The factions that a player can choose."""
    faction_colours: Annotated[
        tuple[Annotated[str, Meta(pattern=r"\A#[0-9a-fA-F]{6}\Z")], ...],
        Meta(description='a list of colours such as "#3b82f6", in the order of the factions'),
    ] = ("#3b82f6", "#dc2626", "#64748b", "#16a34a", "#eab308", "#ea580c", "#9333ea", "#92400e")
    """The colours of the factions' marks. They repeat if there are too few."""

    fitted: ClassVar[bool] = False
    rates_versions: ClassVar[bool] = False

    def __post_init__(self) -> None:
        require_distinct("categories", self.tables)
        require_distinct("factions", self.factions)

    @property
    def tables(self) -> list[str]:
        return [category + suffix for category in self.categories for suffix in ("", _TOURNAMENT)]

    @property
    def reporting(self) -> Reporting:
        return Reporting(
            categories=self.categories,
            multiplayer_categories=self.among_categories(self.multiplayer_categories),
            factions=self.factions,
            tournaments=True,
        )

    def open_book(self, constants: Constants | None = None) -> Chronicle:
        return Chronicle(lambda facts: _Ladder(self, facts))

    def among_categories(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(category for name in names if (category := spelling(name, self.categories)))

    def category(self, name: str) -> str | None:
        return spelling(name, self.categories) if name else self.categories[0]

    def describe(self) -> tuple[Rule, ...]:
        multiplayer = ", ".join(self.among_categories(self.multiplayer_categories))
        with_factions = ", ".join(self.among_categories(self.faction_categories))
        texts = {
            "Tables": f"Each category ({', '.join(self.categories)}) has a general table and a tournament "
            f"table, all independent. A game with no category is taken as {self.categories[0]}.",
            "Start": f"Everyone starts at {figure(self.start_rating)}, and again on each 1 January (UTC).",
            "Change": f"A win gives {figure(self.win_points)} + {self.gap_weight:g} × D and a loss "
            f"−{figure(self.loss_points)} + {self.gap_weight:g} × D, where D is the opponent's rating less "
            f"one's own, taken as at most ±{figure(self.gap_limit)}.",
            "More than two players": multiplayer
            and f"In {multiplayer} games, each winner gains {figure(self.multiplayer_win_points)} and each "
            f"loser loses {figure(self.multiplayer_loss_points)}.",
            "Reports": "Any player of a game reports it, and one from the other side confirms.",
            "Draws": "A draw cannot be reported, and a refereed one does not count.",
            "Tournaments": "An admin registers each, with its rules. An official one's games count in "
            "both tables of their category, and others only in the general one. Winners are starred.",
            "Listed": f"After {amount(self.games_to_list, 'game')} in that table.",
            "Badges": "In each general table, the Leader has the highest rating and the Veteran the most "
            f"games. The Tactician has the most wins per loss, of those with {self.tactician_games} games.",
            "Factions": with_factions
            and f"In the general {with_factions} table, {self.faction_wins} wins with a faction give a row "
            "its colour, and whoever has won most with it is its best player.",
            "Champion": "Whoever leads a table when the year ends keeps the title.",
        }
        return tuple(Rule(topic, text) for topic, text in texts.items() if text)


class _Player(Struct):
    rating: float
    games: int = 0
    wins: int = 0
    faction_wins: dict[str, int] = {}
    faction: str = ""
    """The one with most wins. Of equals, the first to get there."""


class _Sheet(Struct):
    players: dict[Entrant, _Player] = {}
    games: int = 0


class _Ladder:
    def __init__(self, rules: Heroes, facts: Facts) -> None:
        self._rules = rules
        self._tournaments = {folded(event.name): event for event in facts.tournaments}
        self._multiplayer = rules.among_categories(rules.multiplayer_categories)
        self._with_factions = rules.among_categories(rules.faction_categories)
        self._factions = {folded(faction): faction for faction in rules.factions}
        self._colours = dict(zip(rules.factions, cycle(rules.faction_colours), strict=False))
        self._sheets: defaultdict[str, _Sheet] = defaultdict(_Sheet)
        self._year = 0
        self._year_end = -math.inf
        self._periods: tuple[Period, ...] = ()
        self._champions: tuple[Champion, ...] = ()

    def play(self, result: Result) -> Verdict:
        details, seats = result.details, result.seats
        event = self._tournaments.get(folded(details.tournament)) if details.tournament else None
        category = self._rules.category(details.category or (event.category if event else ""))
        if details.practice:
            return PRACTICE
        if result.is_ranking or len(seats) == 1:
            return RANKING if result.is_ranking else SOLO
        if category is None:
            return Verdict(reason=f"Its category is none of {', '.join(self._rules.categories)}.")
        if {seat.score for seat in seats} != {0, 1}:
            return DRAWN
        if len(seats) > 2 and category not in self._multiplayer:
            return NOT_TWO_PLAYERS
        if details.tournament and event is None and result.source is not Source.IMPORTED:
            return _UNREGISTERED
        if result.played_at >= self._year_end:
            self._periods, self._champions = self._with_year_closed()
            self._sheets.clear()
            self._year = as_datetime(result.played_at).year
            self._year_end = _new_year(self._year + 1)
        changes = self._rate(category, seats)
        if details.official or (event is not None and event.official):
            changes += self._rate(category + _TOURNAMENT, seats)
        return Verdict(changes)

    def standings(self, as_of: float) -> Standings:
        is_current = as_of < self._year_end
        sheets = self._sheets if is_current else {}
        periods, champions = (self._periods, self._champions) if is_current else self._with_year_closed()
        year = as_datetime(as_of).year
        titles = [event for event in self._tournaments.values() if event.winners and event.won_at is not None]
        won = [event for event in titles if _new_year(year) <= (event.won_at or 0) <= as_of]
        upcoming = [event.won_at for event in titles if event.won_at is not None and event.won_at > as_of]
        tables: list[Table] = []
        for category in self._rules.categories:
            events = tuple(event for event in won if self._rules.category(event.category) == category)
            name = category + _TOURNAMENT
            tables.append(self._general_table(category, sheets.get(category, _Sheet())))
            tables.append(self._tournament_table(name, sheets.get(name, _Sheet()), events))
        return Standings(tuple(tables), min([_new_year(year + 1), *upcoming]), periods, champions)

    def _rate(self, table: str, seats: tuple[Seat, ...]) -> tuple[Change, ...]:
        sheet = self._sheets[table]
        sheet.games += 1
        entrants = [unversioned(seat.entrant) for seat in seats]
        start = self._rules.start_rating
        before = [sheet.players.setdefault(entrant, _Player(start)).rating for entrant in entrants]
        changes = []
        for position, (seat, entrant) in enumerate(zip(seats, entrants, strict=True)):
            player, won = sheet.players[entrant], seat.score == 1
            template, figures = self._working(won, before, position)
            player.rating += figures[-1]
            player.games += 1
            player.wins += won
            if won and seat.faction and table in self._with_factions:
                self._count_win(player, self._factions.setdefault(folded(seat.faction), seat.faction))
            name = entrant.account.name
            changes.append(Change(entrant, name, table, before[position], player.rating, template, figures))
        return tuple(changes)

    def _working(self, won: bool, ratings: list[float], position: int) -> tuple[str, tuple[float, ...]]:
        """The figures that explain a change, of which the last is the change itself."""
        rules = self._rules
        if len(ratings) > 2:
            points = rules.multiplayer_win_points if won else -rules.multiplayer_loss_points
            return _MULTIPLAYER, (len(ratings), points)
        gap = max(-rules.gap_limit, min(ratings[1 - position] - ratings[position], rules.gap_limit))
        points = rules.win_points if won else -rules.loss_points
        return _DUEL, (rules.gap_limit, gap, points, rules.gap_weight, points + rules.gap_weight * gap)

    @staticmethod
    def _count_win(player: _Player, faction: str) -> None:
        wins = player.faction_wins[faction] = player.faction_wins.get(faction, 0) + 1
        if wins > player.faction_wins.get(player.faction, 0):
            player.faction = faction

    def _with_year_closed(self) -> tuple[tuple[Period, ...], tuple[Champion, ...]]:
        if not self._sheets:
            return self._periods, self._champions
        champions = [
            Champion(entrant, table, str(self._year))
            for table in self._rules.tables
            for entrant in sorted(_leaders(self._listed(self._sheets.get(table, _Sheet()))))
        ]
        return (*self._periods, Period(str(self._year), self._year_end)), (*self._champions, *champions)

    def _listed(self, sheet: _Sheet) -> dict[Entrant, _Player]:
        needed = self._rules.games_to_list
        return {entrant: player for entrant, player in sheet.players.items() if player.games >= needed}

    def _general_table(self, name: str, sheet: _Sheet) -> Table:
        holders, rows = self._badge_holders(sheet), []
        for entrant, player in sheet.players.items():
            row = _row(entrant, player)
            if player.faction_wins.get(player.faction, 0) >= self._rules.faction_wins:
                row = replace(row, faction=player.faction, colour=self._colours.get(player.faction))
            rows.append(replace(row, badges=tuple(badge for badge in holders if entrant in holders[badge])))
        return draw_up(name, name, rows, sheet.games, self._rules.games_to_list)

    def _tournament_table(self, name: str, sheet: _Sheet, events: tuple[Tournament, ...]) -> Table:
        titles: defaultdict[Entrant, tuple[str, ...]] = defaultdict(tuple)
        for event in events:
            for winner in event.winners:
                titles[unversioned(winner)] += (event.name,)
        rows = (
            replace(_row(entrant, player), tournaments_won=titles[entrant])
            for entrant, player in sheet.players.items()
        )
        title = f"{name.removesuffix(_TOURNAMENT)} tournaments"
        return replace(draw_up(name, title, rows, sheet.games, self._rules.games_to_list), tournaments=events)

    def _badge_holders(self, sheet: _Sheet) -> dict[str, set[Entrant]]:
        rules, listed = self._rules, self._listed(sheet)
        seasoned = {entrant: one for entrant, one in listed.items() if one.games >= rules.tactician_games}
        holders = {
            "Leader": _leaders(listed),
            "Veteran": _best(listed, lambda player: (player.games,)),
            "Tactician": _best(seasoned, _wins_per_loss),
        }
        for faction in sorted({each for player in sheet.players.values() for each in player.faction_wins}):
            wins = {entrant: player.faction_wins.get(faction, 0) for entrant, player in sheet.players.items()}
            most = max(rules.faction_wins, *wins.values())
            holders[f"Best {faction}"] = {entrant for entrant in wins if wins[entrant] == most}
        return holders


def _row(entrant: Entrant, player: _Player) -> Row:
    return Row(entrant, entrant.account.name, player.rating, player.games)


def _leaders(players: Mapping[Entrant, _Player]) -> set[Entrant]:
    return _best(players, lambda player: (level(player.rating),))


def _best(players: Mapping[Entrant, _Player], merit: Callable[[_Player], tuple[float, ...]]) -> set[Entrant]:
    highest = max(map(merit, players.values()), default=None)
    return {entrant for entrant, player in players.items() if merit(player) == highest}


def _wins_per_loss(player: _Player) -> tuple[float, ...]:
    losses = player.games - player.wins
    return (player.wins / losses,) if losses else (math.inf, player.wins)


def _new_year(year: int) -> float:
    return datetime(year, 1, 1, tzinfo=UTC).timestamp()
