"""Stores a league's code within its quotas and the room on the disk, and clears what failed."""

from pathlib import Path

import structlog
import trio
from sqlalchemy.exc import DBAPIError

from arena.hosting.disk_space import DiskFull
from arena.model import Account, Refusal
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.hosting.upload_folders import remove_abandoned_uploads
from arena.store import code
from arena.store.database import first_line
from arena_client.submissions.rules import MB

log = structlog.get_logger()

_ALWAYS_ALLOWED_BYTES = MB
"""So that no quota stops a change to a bot's code just before a deadline."""


class CodeStorage:
    def __init__(self, context: LeagueContext, submissions: Submissions) -> None:
        self.turn = trio.Lock()
        """Hold it from storing a zip until its submission is added, and to prune or sweep."""
        self._context = context
        self._submissions = submissions

    async def store(self, account: Account, archive: Path, sha256: str, *, has_quota: bool) -> None:
        """Store an account's zip. Neither a refusal nor the time taken shows which files others have."""
        own = [each.sha256 for each in self._submissions.history(account) if each.pruned_at is None]
        try:
            await trio.to_thread.run_sync(self._store, archive, sha256, own, has_quota)
        except (DBAPIError, OSError) as error:
            cause = first_line(error) if isinstance(error, DBAPIError) else error.strerror
            log.error("an upload could not be stored", league=self._context.league.name, cause=cause)
            with trio.CancelScope(shield=True):
                await self.sweep()
            raise Refusal(
                "unavailable",
                "The server could not store the upload, so nothing was submitted. Its disk may be full."
                " Send it again, and tell an admin if that fails too.",
            ) from error

    def _store(self, archive: Path, sha256: str, codes: list[str], has_quota: bool) -> None:
        engine, league = self._context.engine, self._context.league
        own = code.pieces_of(engine, league.name, codes)
        with archive.open("rb") as file:
            pieces = code.cut(file)
            used, added = code.size_of(own), code.size_of(set(pieces) - own)
            if added > _ALWAYS_ALLOWED_BYTES:
                if has_quota and used + added > league.hosting.stored_mb * MB:
                    raise _over_quota(used, added, league.hosting.stored_mb)
                if code.stored_bytes(engine, league.name) + added > league.hosting.league_stored_mb * MB:
                    log.error("an upload is past hosting.league_stored_mb", league=league.name)
                    raise DiskFull
            code.check_database_room(engine, added)
            code.add_archive(engine, league.name, sha256, file, pieces, own)

    async def sweep(self) -> bool:
        """Remove the code that no submission has. False if that must wait for the next sweep."""
        # This does not wait for the journal, which may itself be waiting for room.
        try:
            await self._context.read(code.sweep, self._submissions.kept_codes)
        except DBAPIError as error:
            log.error("cannot remove unused code", league=self._context.league.name, cause=first_line(error))
            return False
        return True

    async def clear_leftovers(self) -> None:
        """Remove what was left by the uploads of a server that was killed."""
        await trio.to_thread.run_sync(remove_abandoned_uploads)
        async with self.turn:
            await self.sweep()


def _over_quota(used: int, added: int, most_mb: int) -> Refusal:
    return Refusal(
        "too_large",
        f"Your submissions take {used / MB:,.0f} MB, and this one's new files would add {added / MB:,.0f} MB,"
        f" which is past the limit of {most_mb:,} MB. You can still change small files, or go back to an"
        " earlier submission. For more, ask an admin to prune your old code, to raise hosting.stored_mb, or"
        " to hand this in for you.",
    )
