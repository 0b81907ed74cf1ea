"""Registering tournaments, and naming their winners."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from arena.model import Account, Entrant, Kind, Refusal
from arena.ratings import Details, Facts, Tournament
from arena.ratings.reporting import MOST_PLAYERS, folded
from arena.service.audit_log import AuditEntry, ResultsRequest
from arena.service.plain_text import plain_text
from arena.service.reports.claims import NamedPlayer
from arena.service.standings.result_writer import ResultChanges
from arena.service.standings.results_admin import ResultsAdmin
from arena.service.typed_times import parse_past

_LONGEST_NAME = 80
_LONGEST_RULES = 2000


class TournamentRegistration(ResultsRequest, frozen=True):
    name: str
    official: bool = False
    category: str = ""
    rules: str = ""


class Winners(ResultsRequest, frozen=True):
    name: str
    winners: Annotated[tuple[str | NamedPlayer, ...], Meta(max_length=MOST_PLAYERS)]
    at: str = ""


class RegisteredTournaments(ResultsAdmin):
    @property
    def registered(self) -> tuple[Tournament, ...]:
        return self._writer.facts.tournaments

    async def register(self, admin: Account, request: TournamentRegistration) -> AuditEntry:
        """Register a tournament, or amend the one that has its name."""
        self._need_tournaments()
        name = plain_text("name", request.name, _LONGEST_NAME)
        rules = plain_text("rules", request.rules, _LONGEST_RULES)
        if not name:
            raise Refusal("invalid", "A tournament needs a name.")
        if not (request.official or rules):
            raise Refusal("invalid", "An unofficial tournament must be registered with its rules.")
        if category := request.category.strip():
            category = self._writer.reporting.check_details(Details(category), Facts()).category
        async with self._writer.turn:
            old = self._named(name)
            new = replace(old or Tournament(name), official=request.official, category=category, rules=rules)
            if new == old:
                raise Refusal("conflict", f"{new.name} is already registered on those terms.")
            terms = ", ".join(filter(None, ["official" if new.official else "unofficial", category]))
            action = "amended a tournament" if old else "registered a tournament"
            return await self._save(new, admin, request, action, f"{new.name} ({terms})")

    async def name_winners(self, admin: Account, request: Winners) -> AuditEntry:
        """Name a tournament's winners, in place of any named before."""
        writer = self._writer
        self._need_tournaments()
        players = [NamedPlayer(each) if isinstance(each, str) else each for each in request.winners]
        winners = [
            Entrant(await writer.account(each.name), Kind.BOT if each.bot else Kind.HUMAN) for each in players
        ]
        if not winners:
            raise Refusal("invalid", "Name at least one winner.")
        async with writer.turn:
            if (old := self._named(request.name)) is None:
                raise Refusal("not_found", f"No tournament is registered as {request.name[:80]!r}.")
            keeps_date = old.won_at and not request.at.strip()
            won_at = old.won_at if keeps_date else parse_past(request.at, writer.now())
            new = replace(old, winners=tuple(dict.fromkeys(winners)), won_at=won_at)
            if new == old:
                raise Refusal("conflict", f"{old.name} already has those winners.")
            subject = f"{old.name}: {', '.join(winner.account.name for winner in new.winners)}"
            return await self._save(new, admin, request, "named winners", subject)

    def _need_tournaments(self) -> None:
        if not self._writer.reporting.tournaments:
            raise Refusal("invalid", "This league's rules have no tournaments.")

    def _named(self, name: str) -> Tournament | None:
        return next((each for each in self.registered if folded(each.name) == folded(name)), None)

    async def _save(
        self, new: Tournament, admin: Account, request: ResultsRequest, action: str, subject: str
    ) -> AuditEntry:
        writer = self._writer
        entry = self._entry(admin, request, action, subject)
        by_name = {each.name: each for each in (*self.registered, new)}
        facts = replace(writer.facts, tournaments=tuple(by_name.values()))
        await writer.write(ResultChanges(facts=facts, entry=entry))
        return entry
