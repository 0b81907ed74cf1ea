"""The leagues that a node serves: those of its config file, and those that admins have made."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import structlog
import trio
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, IntegrityError

from arena.accounts.fields import OPERATOR
from arena.leagues.config import as_described_before, as_stored_before, file_keys, parse_leagues
from arena.leagues.league import League, SettingsSource
from arena.model import Refusal, SetupError
from arena.model.times import as_datetime
from arena.service.members.sections import check_sections
from arena.service.settings.builder import LeagueBuilder, read_named_files
from arena.service.settings.changes import describe_changes, log_words
from arena.store.audit_log import AuditEntry, record
from arena.store.league_settings import StoredSettings, read_all_settings, read_files, write_settings

log = structlog.get_logger()

_TRIES = 5
_Built = tuple[int, League | None]
"""A revision and its league. None is one that this node could not build."""


@dataclass(eq=False)
class LeagueCatalog:
    """Follows what is stored, so that every node serves a league with the same settings."""

    _engine: Engine
    builder: LeagueBuilder
    _now: Callable[[], float]
    _on_change: Callable[[], Awaitable[None]]

    def __post_init__(self) -> None:
        self.leagues: dict[str, League] = {}
        """It is replaced and never altered, so it is safe to go through at leisure."""
        self.turn = trio.Lock()
        """The lock held from reading settings to serving them."""
        self._configured: list[str] = []
        self._built: dict[str, _Built] = {}

    async def configure(self, leagues: Sequence[League], *, is_reload: bool = False) -> None:
        """Serve these as the config file's. Raises SetupError, and changes nothing, if one cannot be."""
        async with self.turn:
            for league in leagues:
                if league.program_problem and (served := self.leagues.get(league.name)) and served.program:
                    raise SetupError(league.program_problem)
            self._built |= await trio.to_thread.run_sync(self._save_all, leagues, self._now(), is_reload)
            self._configured = [league.name for league in leagues]
            await self.serve_stored()

    async def refresh(self) -> None:
        async with self.turn:
            await self.serve_stored()

    async def adopt(self, league: League, revision: int) -> None:
        """Serve a league that has just been stored. Hold the turn."""
        self._built[league.name] = revision, league
        await self.serve_stored()

    async def serve_stored(self) -> None:
        """Serve the leagues as they are stored now. Hold the turn."""
        before, self.leagues = self.leagues, await trio.to_thread.run_sync(self._read)
        for name, league in self.leagues.items():
            if league.program_problem and league is not before.get(name):
                log.error("a league starts no games", league=name, cause=league.program_problem)
        await self._on_change()

    def _read(self) -> dict[str, League]:
        with self._engine.connect() as connection:
            stored = read_all_settings(connection)
        made = [name for name, each in stored.items() if each.source is SettingsSource.ADMIN]
        leagues = {name: self._current(stored[name]) for name in (*self._configured, *made) if name in stored}
        return {name: league for name, league in leagues.items() if league}

    def _current(self, stored: StoredSettings) -> League | None:
        revision, league = self._built.get(stored.name, (None, None))
        # A node that was started without the file has no say over the file's leagues.
        is_overruled = league and league.source is SettingsSource.FILE and stored.source is not league.source
        if revision != stored.revision and not is_overruled:
            try:
                league = self._build(stored)
            except DBAPIError:
                raise
            except Exception as error:
                # One league's plug-in must not stop the others.
                log.error("a league's settings cannot be used here", league=stored.name, cause=str(error))
            self._built[stored.name] = stored.revision, league
        return league

    def _build(self, stored: StoredSettings) -> League:
        if stored.source is SettingsSource.ADMIN:
            with self._engine.connect() as connection:
                files = read_files(connection, stored.name)
            # A change made since the settings were read brings a notice of its own.
            if files.keys() != {key for key in file_keys(stored.config) if stored.config.get(key)}:
                raise SetupError("its files are not those that its settings name.")
            return self.builder.build(stored.name, stored.config, files, stored=True, keeps_broken=True)
        document, folder = {"leagues": {stored.name: stored.config}}, Path(stored.config_file).parent
        [league] = parse_leagues(document, folder, stored=True, keeps_broken=True)
        return replace(league, source=stored.source, config_file=stored.config_file)

    def _save_all(self, leagues: Sequence[League], now: float, is_reload: bool) -> dict[str, _Built]:
        # Nodes that start together store the same leagues at the same moment.
        for _ in range(_TRIES):
            with suppress(IntegrityError, Refusal), self._engine.begin() as connection:
                stored, built = read_all_settings(connection), dict[str, _Built]()
                # In one order, lest two nodes wait for each other's rows.
                for league in sorted(leagues, key=lambda league: league.name):
                    old = stored.get(league.name)
                    if league.program_problem:
                        league = as_described_before(league, old.config if old else {})
                    if old:
                        league = as_stored_before(league, old.config)
                    is_admins = old and old.source is SettingsSource.ADMIN
                    if not (is_admins and league.source is SettingsSource.DEFAULT):
                        built[league.name] = _save(connection, league, old, now, is_reload), league
                return built
        raise SetupError("Other nodes keep changing the leagues' settings. Try again.")


def _save(
    connection: Connection, league: League, old: StoredSettings | None, now: float, is_reload: bool
) -> int:
    """Store one of the config file's leagues, if it has changed, and return its revision."""
    before, old_files = old.config if old else {}, read_files(connection, league.name)
    # Its files are stored so that a cut-off keeps them. A command that starts no game builds it without them.
    is_bare = any(
        league.config.get(key) and not getattr(league.game, key) for key in file_keys(league.config)
    )
    files = old_files if is_bare else read_named_files(league.config)
    if old:
        if old.game != league.game_name:
            raise SetupError(
                f"The league {league.name} holds games of {old.game},"
                f" so it cannot play {league.game_name}. Use a new name."
            )
        is_same = (before, old.source, old.config_file) == (league.config, league.source, league.config_file)
        if is_same and files == old_files:
            return old.revision
    try:
        check_sections(connection, league, before.get("sections", ()))
    except Refusal as refusal:
        raise SetupError(f"League {league.name}: {refusal}") from refusal
    revision = write_settings(connection, league, files, old, now).revision
    replaced = [key for key in old_files if old_files[key] != files.get(key)]
    changes = list(describe_changes(before, league.config, replaced))
    if changes if old else is_reload:
        why = "From the config file." if league.source is SettingsSource.FILE else "No config file."
        words = log_words(changes, is_new=old is None)
        record(connection, AuditEntry(league.name, as_datetime(now), OPERATOR, *words, why))
    return revision
