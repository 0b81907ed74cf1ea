"""Reaching the running server as an admin, or starting a private one for the moment."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import msgspec
import trio
from sqlalchemy import Engine

from arena.accounts.tokens import digest, new_secret
from arena.cli.logs import configure_logging
from arena.config import default_leagues, parse_leagues, read_leagues
from arena.league import League
from arena.model import SetupError
from arena.service.ladder import open_ladder
from arena.store.accounts import AccountStore
from arena.store.coordination import live_nodes
from arena.store.database import DatabaseInUse, Location, is_shared, open_beside_server, open_database
from arena.store.nodes import read_nodes, served_configs
from arena.web import bridge
from arena.web.server import listen

# Nobody can register a name with a colon.
OPERATOR = "admin:command-line"
_TOKEN_SECONDS = 3600


class Api:
    def __init__(self, url: str, secret: str) -> None:
        self.url = url
        self._secret = secret

    def get(self, path: str) -> Any:
        return self.call("GET", path, None)

    def post(self, path: str, json: object = None, data: bytes | None = None) -> Any:
        return self.call("POST", path, msgspec.json.encode(json or {}) if data is None else data)

    def call(self, method: str, path: str, body: bytes | None) -> Any:
        """The reply, decoded if it is JSON and otherwise as bytes. A refusal raises SetupError."""
        request = Request(self.url + path, body, {"Authorization": f"Bearer {self._secret}"}, method=method)
        try:
            with build_opener(ProxyHandler({})).open(request) as response:
                is_json = response.headers.get_content_type() == "application/json"
                return msgspec.json.decode(response.read()) if is_json else response.read()
        except HTTPError as error:
            is_ours = error.headers.get_content_type() == "application/json"
            raise SetupError(
                msgspec.json.decode(error.read())["message"] if is_ours else str(error)
            ) from error
        except (OSError, HTTPException) as error:
            raise SetupError(f"The server at {self.url} does not answer: {error}.") from error


@contextmanager
def open_api(location: Location, config: Path | None) -> Iterator[Api]:
    configure_logging(logging.WARNING)
    with ExitStack() as stack:
        url = None
        try:
            engine = stack.enter_context(open_database(location))
        except DatabaseInUse:
            engine = stack.enter_context(open_beside_server(location))
            with engine.connect() as connection:
                url = next((node.address for node in read_nodes(connection)), None)
            if url is None:
                raise
        if is_shared(engine):
            with engine.connect() as connection:
                url = next((node.address for node in live_nodes(connection)), None)
        yield Api(
            url or stack.enter_context(_private_server(engine, _leagues(engine, config))),
            stack.enter_context(_token(engine)),
        )


def _leagues(engine: Engine, config: Path | None) -> list[League]:
    if config:
        return read_leagues(config)
    served = served_configs(engine)
    return parse_leagues({"leagues": served}) if served else default_leagues()


@contextmanager
def _token(engine: Engine) -> Iterator[str]:
    store, secret = AccountStore(engine), new_secret()
    store.add(OPERATOR, None, is_admin=True)
    login = store.find(OPERATOR)
    assert login is not None
    token = store.add_token(login.account, digest(secret), "", time.time() + _TOKEN_SECONDS)
    try:
        yield secret
    finally:
        store.revoke_token(login.account, token.id)


@contextmanager
def _private_server(engine: Engine, leagues: Sequence[League]) -> Iterator[str]:
    address: Future[str] = Future()
    done = threading.Event()

    async def serve() -> None:
        async with open_ladder(engine, leagues, plays=False) as ladder, listen(ladder, "127.0.0.1", 0) as url:
            address.set_result(url)
            await trio.to_thread.run_sync(done.wait, abandon_on_cancel=True)

    def run() -> None:
        try:
            bridge.run(serve)
        except Exception as error:
            if address.done():
                raise
            address.set_exception(error)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield address.result()
    finally:
        done.set()
        thread.join()
