"""The whole server in the test's process, on a real socket, with a clock that the test can jump."""

import threading
from contextlib import contextmanager
from pathlib import Path

import trio
import trio.testing
from sqlalchemy import event

from arena.leagues.config import parse_leagues
from arena.service.node.node import open_node
from arena.store.database import open_database
from arena.web.server import listen
from tests.database_templates import copy_sqlite_template
from tests.quick_engines import quicken
from tests.server.clients import Browser, Caller, PlaySocket, StockClient

EPOCH = 1_800_000_000


async def eventually(check, seconds=20):
    """Returns the first true value of an async function."""
    with trio.fail_after(seconds):
        while not (value := await check()):
            await trio.sleep(0.02)
    return value


class Arena:
    def __init__(self, path, nursery, leagues):
        self.path = path
        self.clock = trio.lowlevel.current_clock()
        self.leagues = leagues
        self.port = 0
        self.date_error = 0
        """How far the system's clock has been set forward."""
        self.anyone = Caller(self)
        self._nursery = nursery
        self._sockets = []

    def date(self):
        return EPOCH + self.clock.current_time() + self.date_error

    async def start(self):
        self._stopping, self._stopped = trio.Event(), trio.Event()
        await self._nursery.start(self._serve)

    async def _serve(self, task_status):
        leagues = parse_leagues({"leagues": self.leagues})
        if isinstance(self.path, Path) and self.path.parent.exists() and not self.path.exists():
            copy_sqlite_template(self.path)
        with open_database(self.path) as self.engine:
            quicken(self.engine)
            async with (
                open_node(self.engine, leagues, self.date) as self.node,
                listen(self.node, "127.0.0.1", self.port) as self.url,
            ):
                self.port = int(self.url.rpartition(":")[2])
                task_status.started()
                await self._stopping.wait()
        self._stopped.set()

    async def stop(self):
        with trio.CancelScope(shield=True):
            while self._sockets:
                await self._sockets.pop().close()
            self._stopping.set()
            await self._stopped.wait()

    async def restart(self, downtime=0):
        await self.stop()
        self.clock.jump(downtime)
        await self.start()

    async def wait(self, seconds):
        """Let that much time pass, and whatever falls due be stored."""
        await self._settle()
        self.clock.jump(seconds)
        await self._settle()

    async def _settle(self):
        for _ in range(3):
            await trio.sleep(0.005)
            for service in self.node.owned.values():
                await service.context.journal.flushed()

    @contextmanager
    def disk_stalled(self):
        released = threading.Event()

        def stall(connection):
            released.wait(30)

        event.listen(self.node.commits, "commit", stall)
        try:
            yield
        finally:
            released.set()

    async def register(self, name, password="password"):
        await self.anyone.post("/api/v1/accounts", {"username": name, "password": password}, expect=201)
        return Caller(self, (name, password))

    async def browser(self, name):
        """Signed in to the account, which is made if need be."""
        browser, form = Browser(self), {"username": name, "password": "password"}
        if not (await browser.submit("/sign-up", form)).ok:
            (await browser.submit("/sign-in", form)).raise_for_status()
        return browser

    async def stock(self, name, *, ranked=False, max_games=4):
        """A new account, connected as `rc-connect` does it."""
        client = StockClient(self, (await self.register(name)).auth)
        await client.connect(ranked=ranked, max_games=max_games)
        return client

    async def socket(self, caller, league="rbc", **hello):
        """A play socket that has been welcomed. `caller` is an account, or the name for a new one."""
        socket = await self.bare_socket(caller, league)
        await socket.send("hello", **hello)
        socket.welcome = await socket.next("welcome")
        await trio.testing.wait_all_tasks_blocked()
        return socket

    async def bare_socket(self, caller, league="rbc"):
        socket = PlaySocket(await self.register(caller) if isinstance(caller, str) else caller)
        await socket.open(f"{self.url}/api/v1/leagues/{league}/play")
        self._sockets.append(socket)
        return socket

    async def table(self):
        return (await self.anyone.get("/api/v1/leagues/rbc/standings"))["tables"][0]

    async def table_after(self, games):
        async def counted():
            table = await self.table()
            return table["games"] >= games and table

        return await eventually(counted)
