"""What `arena verify` does and prints."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.cli.admin.api import Api, in_path
from arena.cli.admin.connection import operator_token
from arena.cli.stored_leagues import stored_league
from arena.leagues.league import League
from arena.model import Json, SetupError
from arena.service.verification.code import check_code
from arena.service.verification.cut_offs import check_cut_offs
from arena.service.verification.games import check_games
from arena.service.verification.grades import check_baseline_games
from arena.service.verification.ratings import check_ratings
from arena.service.verification.tournaments import check_tournaments
from arena.store.coordination import Peer, live_nodes, read_nodes
from arena.store.database import (
    DatabaseInUse,
    Location,
    connect,
    describe,
    explaining,
    is_shared,
    open_beside_server,
)
from arena.store.league_settings import read_all_settings
from arena_client.terminal import say

_ANSWER_SECONDS = 120


def verify_database(location: Location) -> int:
    """Checks the stored games, code, ratings, cut-offs, tournaments and grades. Counts the differences."""
    differences = 0
    with open_beside_server(location) as engine, explaining(f"Cannot read {describe(location)}"):
        with engine.connect() as connection:
            leagues = read_all_settings(connection)
        for name, stored in leagues.items():
            for problem in _problems(location, engine, name, stored.config):
                differences += 1
                say(f"{name}: {problem}.")
    return differences


def _problems(location: Location, engine: Engine, name: str, config: Json) -> Iterator[str]:
    games = 0
    for number, problem in check_games(engine, name):
        games += 1
        if problem:
            yield f"game {number}: {problem}"
    yield from check_cut_offs(engine, name)
    yield from check_code(engine, name)
    node = next((node for node in _serving(location, engine) if name in node.leagues), None)
    league = cache(partial(stored_league, name, config))

    def asking(page: str) -> Callable[..., Json] | None:
        return partial(_published, engine, node, league(), page) if node else None

    def ratings() -> Iterator[str]:
        yield from check_ratings(engine, league(), asking("standings"))
        against = f"those published at {node.address}" if node else "those that a server would load"
        say(f"{name}: games checked: {games:,}. Ratings rebuilt and compared with {against}.")

    def tournaments() -> Iterator[str]:
        count, problems = check_tournaments(engine, name, asking("tournaments"))
        yield from problems
        if count:
            say(f"{name}: tournaments checked: {count:,}.")

    yield from _guarded("its ratings could not be compared", ratings())
    yield from _guarded("its tournaments could not be checked", tournaments())
    yield from _guarded("its grades could not be checked", check_baseline_games(engine, name))


def _guarded(failure: str, problems: Iterator[str]) -> Iterator[str]:
    """Damaged rows can make a check fail anywhere, which is one more problem."""
    try:
        yield from problems
    except DBAPIError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"
        yield f"{failure} ({cause.rstrip('.')})"


def _published(engine: Engine, node: Peer, league: League, *path: str) -> Any:
    # A token has to be stored, so none is made for a league that anyone can read.
    with operator_token(engine) if league.membership.hidden else nullcontext() as secret:
        api = Api(node.address, secret, engine, league=league.name, timeout=_ANSWER_SECONDS)
        return api.get("/".join(map(in_path, path)))


def _serving(location: Location, engine: Engine) -> list[Peer]:
    with engine.connect() as connection:
        if is_shared(engine):
            return live_nodes(connection)
        try:
            with connect(location, exclusive=True):
                return []
        except DatabaseInUse:
            return read_nodes(connection)
