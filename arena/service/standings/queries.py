"""Answers the pages' questions about entrants and their ratings."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import structlog
import trio

from arena.model import Account, Entrant, Kind, Refusal, Side
from arena.ratings import Book, Curve, Estimate, FittedBook, Standings
from arena.service.context import LeagueContext
from arena.service.play.players import Players
from arena.service.standings.movement import DAY_SECONDS, Movement
from arena.service.standings.publisher import StandingsPublisher
from arena.service.standings.result_counter import ResultCounter
from arena.service.standings.totals import Career, Score, Tally
from arena.store.profiles import Profile, find_profile, read_samples, read_trails, read_version_notes
from arena.store.profiles import RatingSample as RatingSample

log = structlog.get_logger()


class VersionRecord(NamedTuple):
    entrant: Entrant
    games: int
    estimate: Estimate | None
    superiority: float | None
    """The likelihood that it is stronger than the version before."""


class RecordForm(NamedTuple):
    """What a league's records are told in. With two sides and no points, that is wins, draws and losses."""

    sides: int
    has_points: bool
    side_names: Sequence[str]
    """Empty where nobody knows who had which side, and in a solo game."""

    def by_side(self, tally: Tally) -> list[tuple[str, Score]]:
        """Of many sides, only those that were played."""
        scores = ((name, tally.as_side(Side(side))) for side, name in enumerate(self.side_names))
        return [(name, score) for name, score in scores if score.games or self.sides == 2]


class StandingsQueries:
    """Reads standings, careers, versions and the history of ratings."""

    def __init__(
        self, context: LeagueContext, players: Players, counter: ResultCounter, publisher: StandingsPublisher
    ) -> None:
        self._context = context
        self._players = players
        self._counter = counter
        self._publisher = publisher
        self._curves: tuple[int, Standings, dict[Entrant, list[Curve]]] = -1, publisher.standings, {}
        self._lacks_last_day = self._context.league.rule_set.fitted
        self._recalling = trio.Lock()

    async def standings(self, period: str = "") -> Standings:
        """Today's standings, or the last of a finished season or year."""
        standings = self._publisher.standings
        if not period:
            return standings
        ends = {each.name: each.as_of for each in standings.periods}
        if period not in ends:
            known = f"This league has: {', '.join(ends)}." if ends else "None has ended in this league."
            raise Refusal("not_found", f"There is no past period {period[:40]!r}. {known}")
        return await self._counter.book.ask(lambda book: book.standings(ends[period]))

    async def profile(self, name: str) -> Profile:
        name = name.removesuffix(":")  # See `name_in_path` in parts.html.
        profile = await trio.to_thread.run_sync(find_profile, self._context.engine, name)
        if profile is None:
            raise Refusal("not_found", f"Nobody here is called {name[:40]!r}. The leaderboard has a search.")
        return profile

    @property
    def record_form(self) -> RecordForm:
        league = self._context.league
        if not league.is_refereed:
            return RecordForm(max(2, self._counter.totals.most_sides), league.by_points, ())
        names = league.game.side_names
        return RecordForm(len(names), league.by_points or len(names) != 2, names if names[1:] else ())

    def career(self, entrant: Entrant) -> Career:
        return self._counter.totals.of(entrant)

    def has_played(self, account: Account, kind: Kind) -> bool:
        return bool(self._counter.totals.versions(account, kind))

    def versions(self, account: Account, kind: Kind) -> list[Entrant]:
        """A player's entrants, oldest first. The last is the current one, which may not have played yet."""
        versions = set(self._counter.totals.versions(account, kind))
        if kind is Kind.BOT and self._context.league.rule_set.rates_versions:
            versions.update(
                each.entrant for each in self._players if each.account == account and each.version
            )
        return sorted(versions) or [Entrant(account, kind)]

    def entrant(self, account: Account, kind: Kind, version: int | None) -> Entrant:
        """That version of a player, or the current one if there is no `version` or the rules ignore it."""
        version = version if kind is Kind.BOT and self._context.league.rule_set.rates_versions else None
        current = self.versions(account, kind)[-1]
        if version in (None, current.version):
            return current
        # An earlier one may have played only challenges or tournaments, and so have no totals.
        if version and version < current.version:
            return current._replace(version=version)
        raise Refusal("not_found", f"{account.name} has no version {version}.")

    async def version_notes(self, account: Account) -> dict[int, str]:
        """What the author has called the versions of that account's bot, by their numbers."""
        return await self._context.read(read_version_notes, account)

    async def version_records(self, versions: list[Entrant]) -> list[VersionRecord]:
        likelihoods = await self.superiorities([(later, earlier) for earlier, later in pairwise(versions)])
        estimates = await self.estimates(versions)
        return [
            VersionRecord(each, self.career(each).tally.games, estimates.get(each), likelihood)
            for each, likelihood in zip(versions, [None, *likelihoods], strict=True)
        ]

    async def estimates(self, entrants: list[Entrant]) -> Mapping[Entrant, Estimate]:
        """A current version's is the published one. An earlier version's is worked out now."""
        groups, published = self._publisher.standings.groups, self._publisher.standings.estimates
        earlier = [each for each in entrants if each in groups and each not in published]

        def ask(book: Book) -> dict[Entrant, Estimate]:
            return book.estimates(earlier) if isinstance(book, FittedBook) else {}

        return {**await self._counter.book.ask(ask), **published} if earlier else published

    async def superiorities(self, pairs: list[tuple[Entrant, Entrant]]) -> list[float | None]:
        """For each pair, the likelihood that the first is the stronger, if the rules can say."""

        def ask(book: Book) -> list[float | None]:
            return [book.superiority(*pair) if isinstance(book, FittedBook) else None for pair in pairs]

        return await self._counter.book.ask(ask) if pairs else []

    async def samples(self, entrant: Entrant, until: float | None = None) -> list[RatingSample]:
        """A fitted rating's past. It ends with today's estimate, which is placed at `until` or now."""
        if (estimate := (await self.estimates([entrant])).get(entrant)) is None:
            return []
        end = self._context.timekeeper.now() if until is None else until
        stored = await self._context.read(read_samples, entrant, estimate.mean is not None)
        past = [each for each in stored if each.at <= end]
        return [*past, RatingSample(end, estimate.rating, estimate.centre, estimate.bound)]

    async def curves(self, entrant: Entrant, thin: Callable[[Curve], Curve]) -> list[Curve]:
        """A ladder rating's past. It takes all the entrant's results, so it is kept until the next change."""
        revision, standings = self._counter.revision, self._publisher.standings
        if self._curves[0] != revision or self._curves[1] is not standings:
            self._curves = revision, standings, {}
        kept, now = self._curves[2], self._context.timekeeper.now()
        if entrant not in kept:
            curves = await self._counter.book.ask(lambda book: book.history(entrant, now))
            kept[entrant] = list(map(thin, curves))
        return kept[entrant]

    async def replay_last_day(self) -> None:
        """Work out how the ratings moved in the day before the server started, if the book can say."""
        moments, movement = Movement.moments(self._context.timekeeper.now()), Movement()

        def replay(book: Book) -> None:
            for moment in () if self._context.league.rule_set.fitted else moments:
                movement.note(book.standings(moment), moment)

        try:
            await self._counter.book.ask(replay)
        except Exception:
            log.exception("the last day's ratings could not be worked out", league=self._context.league.name)
        self._publisher.movement = movement

    async def recall_last_day(self) -> None:
        """Read the same from the samples, once, since a fit cannot say how it stood."""
        movement, main = self._publisher.movement, self._publisher.standings.tables[0]
        async with self._recalling:
            if self._lacks_last_day and (began := movement.began) < math.inf:
                if trails := await self._context.read(read_trails, main, began - DAY_SECONDS, began):
                    movement.recall(main, trails, self._context.timekeeper.now())
                    # The publisher learns from this when the oldest snapshot lapses.
                    self._counter.has_news.set()
                self._lacks_last_day = False
