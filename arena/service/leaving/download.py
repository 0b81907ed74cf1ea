"""Packs a person's data as a zip, which is sent as it is made."""

import zipfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, Engine

from arena.model import Account, Refusal
from arena.service.admin.submission_overview import Sink
from arena.service.games.downloads import DownloadPacer
from arena.store.accounts import refuse_team
from arena.store.leaving.download import read_files
from arena.store.leaving.erasure import leagues_with_rows
from arena.store.teams import read_memberships
from arena.store.transactions import transact


class Folder(NamedTuple):
    """The part of a download that is about the person, or about one of their teams."""

    path: str
    account: Account
    leagues: set[str]


class DataZip:
    def __init__(self) -> None:
        self._sink = Sink()
        self._archive = zipfile.ZipFile(self._sink, "w", zipfile.ZIP_DEFLATED, compresslevel=1)

    async def add(self, path: str, pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        with self._archive.open(path, "w", force_zip64=True) as member:
            async for piece in pieces:
                member.write(piece)
                yield self._sink.take()

    def add_all(self, engine: Engine, folder: Folder) -> Iterator[bytes]:
        """Blocks on the database."""
        for path, pieces in read_files(engine, folder.account, is_team=bool(folder.path)):
            with self._archive.open(folder.path + path, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield self._sink.take()

    def end(self) -> bytes:
        self._archive.close()
        return self._sink.take()


@dataclass(eq=False)
class PersonalData:
    _engine: Engine
    _pacer: DownloadPacer
    _downloading: set[Account] = field(default_factory=set)

    @contextmanager
    def turn_of(self, person: Account) -> Iterator[None]:
        if person in self._downloading:
            raise Refusal("conflict", "Your data is already being downloaded. Wait until that has ended.")
        self._downloading.add(person)
        try:
            yield
        finally:
            self._downloading.remove(person)

    async def folders(self, person: Account) -> list[Folder]:
        def read(connection: Connection) -> list[Folder]:
            refuse_team(connection, person, "download a person's data. Its members' downloads have its own")
            stays = read_memberships(connection, account_id=person.id, left_at=None)
            # A team's name may hold what a file's cannot.
            paths = {person: ""} | {each.team: f"team-{n}/" for n, each in enumerate(stays, 1)}
            return [Folder(path, each, leagues_with_rows(connection, each)) for each, path in paths.items()]

        return await transact(self._engine, read)

    def stored(self, archive: DataZip, folder: Folder) -> AsyncIterator[bytes]:
        return self._pacer.each(archive.add_all(self._engine, folder))
