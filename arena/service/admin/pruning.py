"""Frees the code that no standing result or current version needs."""

import math
from dataclasses import dataclass

from msgspec import Struct

from arena.model import Account, Refusal
from arena.service.audit_log import AdminRequest, audit_entry
from arena.service.context import LeagueContext
from arena.service.hosting.code_storage import CodeStorage
from arena.service.hosting.submissions import Submission, Submissions
from arena.service.tournaments.director import TournamentDirector
from arena.store.audit_log import record
from arena.store.code import freed_bytes
from arena.store.database import is_shared
from arena.store.submissions import read_cut_off_times, versions_with_results
from arena_client.submissions.rules import MB

_SQLITE_ADVICE = (
    "New code and games reuse that room at once. To shrink the database's file too, stop the server and"
    " run `sqlite3 arena.sqlite3 VACUUM` in its data folder."
)
_POSTGRESQL_ADVICE = (
    "New code reuses that room after PostgreSQL's next autovacuum. To shrink its files too, stop the server"
    " and run `VACUUM FULL code_pieces, archive_pieces`."
)


class Prune(AdminRequest, frozen=True):
    dry_run: bool = False
    ladder: bool = False
    """Also prune the replaced versions whose results are all outside tournaments."""
    username: str = ""
    """Prune only this account's code."""


class PrunedAccount(Struct):
    username: str
    submissions: list[int]


class PruneSummary(Struct):
    accounts: list[PrunedAccount]
    freed_bytes: int
    is_done: bool
    """False for a dry run."""
    outcome: str
    """In sentences."""


@dataclass(frozen=True)
class Pruning:
    _context: LeagueContext
    _submissions: Submissions
    _storage: CodeStorage
    _director: TournamentDirector

    async def prune_code(self, admin: Account, request: Prune) -> PruneSummary:
        """Delete the code that no standing result, cut-off, check or current version needs."""
        context, submissions = self._context, self._submissions
        if not self._director.loaded.is_set():
            raise Refusal("unavailable", "The league is still loading. Try again in a moment.")
        # No upload can come to rely on this code meanwhile, and no deadline can be moved back to it.
        async with self._storage.turn, self._director.turn:
            unneeded = await self._unneeded(request)
            chosen = {each[:2] for its in unneeded.values() for each in its}
            stored = [each for owner in submissions.accounts for each in submissions.history(owner)]
            dropped = {each.sha256 for each in stored if each[:2] in chosen}
            kept = {each.sha256 for each in stored if each[:2] not in chosen and each.pruned_at is None}
            size = await context.read(freed_bytes, dropped, kept)
            what = f"the code of {len(chosen):,} submission{'s' * (len(chosen) != 1)}"
            now = context.timekeeper.now()
            entry = audit_entry(context.league.name, now, admin, request, "pruned", what)
            if chosen and not request.dry_run:
                for its in unneeded.values():
                    submissions.prune(its, now)
                context.journal.batch().add_work(lambda connection: record(connection, entry))
                await context.journal.flushed()
            if not request.dry_run and not await self._storage.sweep():
                raise Refusal("unavailable", "The database could not delete the code. Run this again.")
        advice = _POSTGRESQL_ADVICE if is_shared(context.engine) else _SQLITE_ADVICE
        outcome = f"Pruned {what}, which freed {size / MB:,.1f} MB. {advice}"
        if request.dry_run:
            outcome = f"This would delete {what} for good, and free {size / MB:,.1f} MB."
        return PruneSummary(
            [PrunedAccount(owner.name, [each.number for each in its]) for owner, its in unneeded.items()],
            size,
            not request.dry_run,
            outcome if chosen else "There is no code to prune.",
        )

    async def _unneeded(self, request: Prune) -> dict[Account, list[Submission]]:
        submissions, wanted = self._submissions, request.username.casefold()
        # Taken before the games are read: a version that is replaced by now starts no more ladder games.
        histories = {
            owner: list(submissions.history(owner))
            for owner in sorted(submissions.accounts, key=lambda each: each.name.casefold())
            if wanted in ("", owner.name.casefold())
        }
        if wanted and not histories:
            raise Refusal("not_found", f"Nobody called {request.username[:40]!r} has submitted a bot here.")
        await self._context.journal.flushed()
        versions = await self._context.read(versions_with_results, request.ladder)
        moments = {math.inf, *await self._context.read(read_cut_off_times)}
        for tournament in self._director:
            moments.add(tournament.record.cut_off)
            versions |= {(each.account.id, each.version) for each in tournament.record.entrants}
        unneeded = {}
        for owner, history in histories.items():
            needed = {each.sha256 for each in history if each.is_open or (owner.id, each.version) in versions}
            for moment in moments:
                in_time = [each for each in history if each.version and each.received_at <= moment]
                needed.update(each.sha256 for each in in_time[-1:])
            if its := [each for each in history if each.sha256 not in needed and each.pruned_at is None]:
                unneeded[owner] = its
        return unneeded
