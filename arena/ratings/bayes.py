"""The `bayeselo` rule set: one BayesElo fit over all ranked games, published with a margin for doubt."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import astuple

from arena.model import Account, Entrant, Kind
from arena.ratings.bayes_anchors import (
    ANCHOR_PATTERN,
    check_anchors,
    find_anchors,
    given_ratings,
    have_ratings,
)
from arena.ratings.mechanics import amount
from arena.ratings.protocol import Rule
from arena.ratings.reporting import Reporting
from arena.ratings.results import Constants, Counted, Facts, Result
from arena.ratings.standings import Estimate, Row, Standings, Table
from arena.ratings.verdicts import NOT_TWO_PLAYERS, PRACTICE, Curve, Verdict, set_aside
from arena.setting_types import Count, PositiveCount

if TYPE_CHECKING:
    from arena.ratings.bayes_pool import Pool
    from bayeselo.settings import Constant, Drawelo


class BayesElo(Struct, frozen=True):
    games_to_list: PositiveCount = 10
    """The games that an entrant needs to appear on the leaderboard."""
    bound_weight: Annotated[float, Meta(ge=0, le=10, description="a number from 0 to 10")] = 0.2
    """The share of the bound that is subtracted from the Elo to give the rating."""
    confidence: Annotated[float, Meta(ge=0.5, le=0.9999, description="a number from 0.5 to 0.9999")] = 0.95
    """The probability that an entrant's interval contains its true Elo."""
    advantage: Annotated[
        Annotated[float, Meta(ge=-1000, le=1000)] | Literal["fit"],
        Meta(description='Elo points from -1000 to 1000, or "fit"'),
    ] = "fit"
    """What moving first is worth."""
    drawelo: Annotated[
        Annotated[float, Meta(ge=0.01, le=1000)] | Literal["fit"],
        Meta(description='Elo points from 0.01 to 1000, or "fit"'),
    ] = "fit"
    """How likely draws are. The larger it is, the more are expected."""
    fit_from_games: Count = 200
    """Those two are fitted once a league of refereed games has this many."""
    mean_rating: Annotated[float, Meta(ge=-1e5, le=1e5, description="a number from -100000 to 100000")] = 1500
    """The mean Elo of the anchors or, with none, of everyone."""
    anchors: Annotated[
        tuple[Annotated[str, Meta(pattern=ANCHOR_PATTERN)], ...],
        Meta(description='a list of bots, each "name" or "name:version", perhaps with a rating: "name=1500"'),
    ] = ()
    """The bots that fix the scale."""

    fitted: ClassVar[bool] = True
    rates_versions: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_anchors(self.anchors)

    @property
    def reporting(self) -> Reporting:
        return Reporting(draws=True, series=True)

    def open_book(self, constants: Constants | None = None) -> "BayesBook":
        return BayesBook(self, constants)

    def describe(self) -> tuple[Rule, ...]:
        held = f"the anchors ({', '.join(self.anchors)})" if self.anchors else "all entrants"
        scale = f"The mean Elo of {held} is {self.mean_rating:,g}."
        scale += " A bot stands in that mean by one version, so a new one does not move it."
        if have_ratings(self.anchors):
            scale = f"Each anchor is held at its own Elo ({', '.join(self.anchors)})."
        draws = self._describe_constant("Their likelihood, drawelo,", self.drawelo, "set by the draws so far")
        texts = {
            "Elo": "After each result, BayesElo is fitted to all ranked games. Their order is ignored.",
            "Rating": f"Elo − {self.bound_weight:g} × bound, where the bound is half the width of the "
            f"{self.confidence * 100:g}% interval. So a rating climbs a little as it grows more certain.",
            "Listed": f"After {amount(self.games_to_list, 'game')}.",
            "Versions": "A bot's new version starts afresh. The earlier one's games stay in the fit.",
            "First move": self._describe_constant("Its advantage", self.advantage, "0"),
            "Draws": draws,
            "Scale": scale,
        }
        return tuple(Rule(topic, text) for topic, text in texts.items())

    def _describe_constant(self, subject: str, value: float | str, if_reported: str) -> str:
        if value == "fit":
            return (
                f"{subject} is fitted to the league's games, once there are {self.fit_from_games:,}. "
                f"Where players report their own games, it is {if_reported}."
            )
        return f"{subject} is fixed at {value:g} Elo points."


class BayesBook:
    """The book of a `bayeselo` league. It fits again when it is asked something after a change."""

    def __init__(self, rules: BayesElo, constants: Constants | None) -> None:
        # It needs NumPy, which a local match would import only to check its settings.
        from arena.ratings.bayes_pool import Pool

        self._rules = rules
        # With no referee, the first seat is as a rule just whoever reported, and mostly the winner.
        self._wanted: tuple[Constant, Drawelo] = (
            0 if constants is None and rules.advantage == "fit" else rules.advantage,
            # Nor are there starting values, so drawelo follows the share of draws from the first game.
            "auto" if constants is None and rules.drawelo == "fit" else rules.drawelo,
        )
        advantage, drawelo = constants or (0.0, 0.0)
        self._fit_from_games = rules.fit_from_games if constants else 0
        self._fallback = (
            advantage if rules.advantage == "fit" else rules.advantage,
            drawelo if rules.drawelo == "fit" else rules.drawelo,
        )
        self._pool = Pool()
        self._is_rated = False
        self._anchors: tuple[Entrant, ...] = ()
        self._given: dict[Entrant, float] = {}

    def add_counts(self, counts: Iterable[Counted]) -> None:
        self._pool.add(counts)
        self._is_rated = False

    def add(self, result: Result) -> None:
        if _judge(result).counted:
            self.add_counts([_counted(result)])

    def replace(self, old: Result, new: Result) -> None:
        if _judge(old).counted:
            self._pool.remove(_counted(old))
            self._is_rated = False
        self.add(new)

    def set_facts(self, facts: Facts) -> None:
        """Does nothing, as this rule set has neither seasons nor tournaments."""

    def verdict(self, result: Result, as_of: float) -> Verdict:
        return _judge(result)

    def history(self, entrant: Entrant, as_of: float) -> tuple[Curve, ...]:
        return ()

    def superiority(self, entrant: Entrant, other: Entrant) -> float | None:
        groups = self._rated().groups
        if entrant in groups and groups[entrant] == groups.get(other):
            return self._pool.superiority(entrant, other)
        return None

    def estimates(self, entrants: Iterable[Entrant]) -> dict[Entrant, Estimate]:
        pool = self._rated()
        found = pool.estimates([each for each in entrants if each in pool.groups], self._rules.bound_weight)
        return dict(sorted(found.items(), key=lambda item: (-item[1].rating, item[0])))

    def bounds_among(self, entrants: Sequence[Entrant]) -> list[float]:
        """The bounds of two or more entrants of one group, for comparing them with each other."""
        return self._rated().bounds_among(entrants, self._rules.confidence)

    def standings(self, as_of: float, versions: Mapping[Account, int] | None = None) -> Standings:
        pool = self._rated()
        latest = sorted(lineage[-1] for _, lineage in pool.lineages)
        current = {bot.account: bot.version for bot in latest if bot.kind is Kind.BOT} | dict(versions or {})
        bots = [Entrant(account, Kind.BOT, version) for account, version in current.items()]
        estimates = self.estimates([*bots, *(each for each in latest if each.kind is not Kind.BOT)])
        listed = {who: each for who, each in estimates.items() if each.games >= self._rules.games_to_list}
        rows = [_row(who, listed[who], rank) for rank, who in enumerate(listed, 1)]
        unlisted = [_row(who, each, None) for who, each in estimates.items() if who not in listed]
        comparable = len({row.group for row in rows}) <= 1
        table = Table(
            "overall",
            "Overall",
            tuple(rows),
            tuple(sorted(unlisted, key=lambda row: -row.games)),
            self._rules.games_to_list,
            pool.games,
            notes=self._notes(comparable),
            figures={"comparable": comparable, **pool.constants._asdict(), "fitted": pool.fitted},
        )
        return Standings((table,), estimates=estimates, groups=pool.groups)

    def _rated(self) -> "Pool":
        if not self._is_rated:
            rules, pool = self._rules, self._pool
            pool.refit(self._wanted, self._fallback, self._fit_from_games)
            lineages = pool.lineages
            self._given = given_ratings(rules.anchors, lineages) if have_ratings(rules.anchors) else {}
            anchors = {} if self._given else find_anchors(rules.anchors, lineages)
            self._anchors = tuple(sorted(anchors))
            # A group with no anchor rests on first versions, which a new version does not change.
            anchored = set(anchors.values())
            held = [*anchors, *(versions[0] for group, versions in lineages if group not in anchored)]
            pool.rate(rules.mean_rating, rules.confidence, held, self._given)
            self._is_rated = True
        return self._pool

    def _notes(self, comparable: bool) -> tuple[str, ...]:
        advantage, drawelo = self._pool.constants
        notes = [
            f"The first move is worth {advantage:.1f} Elo points and drawelo is {drawelo:.4g}"
            + (", fitted to these games." if self._pool.fitted else ".")
        ]
        if self._anchors:
            names = ", ".join(f"{bot.account.name} v{bot.version}" for bot in self._anchors)
            notes.append(f"The mean Elo of {names} is held at {self._rules.mean_rating:,g}.")
        for anchor, elo in self._given.items():
            version = f" v{anchor.version}" if anchor.version else ""
            notes.append(f"The Elo of {anchor.account.name}{version} is held at {elo:,g}.")
        if not comparable:
            notes.append("No chain of games links the groups, so ratings compare only within a group.")
        return tuple(notes)


def _judge(result: Result) -> Verdict:
    if verdict := set_aside(result):
        return verdict
    if result.details.practice:
        return PRACTICE
    return Verdict() if len(result.seats) == 2 else NOT_TWO_PLAYERS


def _counted(result: Result) -> Counted:
    first, second = result.seats
    return Counted(first.entrant, second.entrant, first.score, 1)


def _row(entrant: Entrant, estimate: Estimate, rank: int | None) -> Row:
    rating, elo, bound, games, group = astuple(estimate)
    return Row(entrant, entrant.account.name, rating, games, rank, elo=elo, bound=bound, group=group)
