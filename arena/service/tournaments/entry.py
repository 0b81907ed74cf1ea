"""Who may enter a tournament, and in which order they are seeded."""

from collections.abc import Iterable

from msgspec.structs import replace

from arena.accounts.fields import is_the_servers
from arena.hosting import BotPlace
from arena.model import Account, Entrant, Kind, Refusal
from arena.ratings import Row
from arena.service.hosting.submissions import Submissions
from arena.service.play.players import Players
from arena.service.play.scheduler import Scheduler
from arena.service.standings.publisher import StandingsPublisher
from arena.service.standings.queries import StandingsQueries
from arena.service.tournaments.live_tournament import LiveTournament
from arena.store.tournaments import TournamentPlan, TournamentRecord
from arena.tournaments import TournamentTerms, draw_seeds, game_count


class TournamentEntry:
    def __init__(
        self,
        players: Players,
        scheduler: Scheduler,
        publisher: StandingsPublisher,
        ratings: StandingsQueries,
        submissions: Submissions,
    ) -> None:
        self._players = players
        self._scheduler = scheduler
        self._publisher = publisher
        self._ratings = ratings
        self._submissions = submissions

    def check(self, plan: TournamentPlan, entrant: Entrant, others: Iterable[Entrant]) -> None:
        if why := self._why_not(plan, entrant, {other.account for other in others}):
            raise Refusal("invalid", why)

    def check_all(self, plan: TournamentPlan) -> None:
        accounts: set[Account] = set()
        for entrant in plan.named:
            if why := self._why_not(plan, entrant, accounts):
                raise Refusal("invalid", why)
            accounts.add(entrant.account)

    async def field(self, record: TournamentRecord, qualifier: LiveTournament | None) -> list[Entrant]:
        """Who would enter if it started now. Those level with the last of a `top` enter too."""
        return (await self._sift(record, qualifier))[0]

    async def left_out(self, record: TournamentRecord, qualifier: LiveTournament | None) -> tuple[str, ...]:
        """For each that has a place in the field but cannot take it, a sentence that names it."""
        return tuple((await self._sift(record, qualifier, is_draw=True))[1])

    async def _sift(
        self, record: TournamentRecord, qualifier: LiveTournament | None, *, is_draw: bool = False
    ) -> tuple[list[Entrant], list[str]]:
        plan = record.plan
        if plan.top is None:
            ranked = list(enumerate(record.entrants))
        else:
            ranked = await _finishers(qualifier) if qualifier else await self._ladder()
            ranked = [(rank, entrant) for rank, entrant in ranked if qualifier or _can_win(entrant)]
        chosen: list[Entrant] = []
        accounts: set[Account] = set()
        reasons, last_rank = [], None
        for rank, entrant in ranked:
            if plan.top is not None and len(chosen) >= plan.top and rank != last_rank:
                break
            if entrant.account.id in record.barred or (entrant.kind is Kind.HUMAN and not plan.humans):
                continue
            if why := self._why_not(plan, entrant, accounts) or (
                self._why_no_code(entrant) if is_draw else ""
            ):
                reasons.append(why)
            else:
                chosen.append(entrant)
                accounts.add(entrant.account)
                last_rank = rank
        return chosen, reasons

    async def draw(
        self, record: TournamentRecord, qualifier: LiveTournament | None, lot: int
    ) -> tuple[tuple[Entrant, ...], TournamentTerms]:
        """The entrants by seed, with their versions, and the terms. Refuses if they cannot work."""
        chosen, _ = await self._sift(record, qualifier, is_draw=True)
        plan, field = record.plan, {each.account.id: each for each in chosen}
        earlier = await self._earlier_versions()
        merits = {key: self._rating(entrant, earlier) for key, entrant in field.items()}
        if qualifier:
            places = {entrant.account.id: rank for rank, entrant in await _finishers(qualifier)}
            merits = {key: -places[key] for key in field}
        order = draw_seeds(merits, lot)
        if plan.system == "gauntlet" and plan.named:
            if (runner := plan.named[0].account).id not in field:
                raise Refusal("invalid", f"{runner.name} cannot run the gauntlet.")
            order.sort(key=lambda key: key != runner.id)
        return tuple(self._locked(field[key]) for key in order), workable_terms(plan, len(order), lot)

    def _why_not(self, plan: TournamentPlan, entrant: Entrant, others: set[Account]) -> str:
        player, account = self._players.behind(entrant), entrant.account
        if not player.is_member:
            return f"{account.name} is not a member of {self._publisher.league.name}."
        if player.is_suspended:
            return f"{account.name} is suspended."
        if entrant.kind is Kind.HUMAN and not plan.humans:
            return "This tournament is for bots only."
        if account in others:
            return f"{account.name} can enter only once."
        if tied := self._scheduler.ties[account] & others:
            return f"{account.name} shares a person with {min(tied).name}, and only one of them can enter."
        return ""

    def _why_no_code(self, entrant: Entrant) -> str:
        """Where bots cannot connect, one with no code at the start could never play."""
        account, is_needed = entrant.account, self._publisher.league.bots is BotPlace.HOSTED
        if (
            is_needed
            and entrant.kind is Kind.BOT
            and _can_win(entrant)
            and not self._submissions.current(account)
        ):
            return f"{account.name} has no working submission."
        return ""

    async def _ladder(self) -> list[tuple[int, Entrant]]:
        """Those who are short of games come after all who are listed."""
        table, earlier = self._publisher.standings.tables[0], await self._earlier_versions()
        unlisted = [row for row in table.unlisted if row.games and row.rating is not None]
        unlisted = [row for row in unlisted if row.entrant[:2] not in earlier]
        rows = sorted([*table.rows, *earlier.values()], key=_best_first) if earlier else [*table.rows]
        rows += sorted(unlisted, key=_best_first)
        ranks: dict[object, int] = {}
        return [
            (ranks.setdefault((row.rank is None, row.rating), place), row.entrant)
            for place, row in enumerate(rows)
        ]

    async def _earlier_versions(self) -> dict[tuple[Account, Kind], Row]:
        """A hosted bot whose new version is not listed yet has the place of its last one that was."""
        standings = self._publisher.standings
        listed = {row.entrant[:2] for row in standings.tables[0].rows}
        unlisted = (bot for bot in standings.groups if bot.kind is Kind.BOT and bot[:2] not in listed)
        estimates = await self._ratings.estimates(hosted := sorted(filter(self._is_hosted, unlisted)))
        return {
            bot[:2]: Row(bot, bot.account.name, estimate.rating, estimate.games, rank=0)
            for bot in hosted
            if (estimate := estimates.get(bot)) and estimate.games >= standings.tables[0].games_to_list
        }

    def _is_hosted(self, bot: Entrant) -> bool:
        return self._submissions.current(bot.account) is not None

    def _rating(self, entrant: Entrant, earlier: dict[tuple[Account, Kind], Row]) -> float | None:
        row = earlier.get(entrant[:2]) or self._publisher.rows.get(entrant[:2])
        return row.rating if row and row.games else None

    def _locked(self, entrant: Entrant) -> Entrant:
        is_bot = entrant.kind is Kind.BOT
        return entrant._replace(version=max(1, self._players.behind(entrant).version) if is_bot else 0)


def workable_terms(plan: TournamentPlan, entrants: int, lot: int = 0) -> TournamentTerms:
    """A Swiss for which fewer came than were hoped for has fewer rounds. Refuses other terms that fail."""
    terms = plan.terms(entrants, lot)
    if terms.rounds is not None:
        terms = replace(terms, rounds=min(terms.rounds, max(1, entrants - 1)))
    game_count(terms)
    return terms


def _best_first(row: Row) -> float:
    return -(row.rating or 0)


def _can_win(entrant: Entrant) -> bool:
    """A house bot takes no student's place in a final."""
    return not is_the_servers(entrant.account.name)


async def _finishers(qualifier: LiveTournament) -> list[tuple[int, Entrant]]:
    results = await qualifier.results()
    return [
        (each.rank, qualifier.record.entrants[each.seed])
        for each in (results.standings if results else ())
        if not (each.withdrawn or each.listed_last)
    ]
