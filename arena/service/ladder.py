"""The whole service: accounts, and a hall for each league."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio
from sqlalchemy import Engine

from arena.accounts import Accounts, Tokens
from arena.league import League
from arena.service.hall import Hall
from arena.service.timekeeper import Timekeeper
from arena.store.accounts import AccountStore
from arena.store.journal import Journal
from arena.store.leagues import open_league

_LAST_COMMIT_SECONDS = 5
# A league with a longer past than this goes on reading it while its games resume.
_LOADING_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Ladder:
    accounts: Accounts
    tokens: Tokens
    leagues: Mapping[str, League]
    halls: Mapping[str, Hall]
    journal: Journal
    timekeeper: Timekeeper


@asynccontextmanager
async def open_ladder(
    engine: Engine, leagues: Sequence[League], epoch_seconds: float | None = None
) -> AsyncIterator[Ladder]:
    stored = [
        await trio.to_thread.run_sync(open_league, engine, each.name, each.game_name) for each in leagues
    ]
    async with trio.open_nursery() as nursery:
        journal, timekeeper = Journal(engine), Timekeeper(nursery, epoch_seconds)
        nursery.start_soon(journal.run)
        halls = {
            league.name: Hall(league, kept, engine, journal, timekeeper)
            for league, kept in zip(leagues, stored, strict=True)
        }
        del stored
        for hall in halls.values():
            nursery.start_soon(hall.run)
        with trio.move_on_after(_LOADING_SECONDS):
            for hall in halls.values():
                await hall.loaded.wait()
        store = AccountStore(engine)
        yield Ladder(
            Accounts(store),
            Tokens(store),
            {league.name: league for league in leagues},
            halls,
            journal,
            timekeeper,
        )
        with trio.move_on_after(_LAST_COMMIT_SECONDS):
            await journal.flushed()
        nursery.cancel_scope.cancel()
