"""A slow network between a browser and a server on this machine."""

import asyncio
import threading
from contextlib import contextmanager, suppress

from yarl import URL

ROUND_TRIP_SECONDS = 0.2


class SlowLink:
    """Open `url` in place of the server's. `round_trip` can be changed at any time."""

    def __init__(self, port, round_trip):
        self.round_trip = round_trip
        self.url = None
        self._port = port

    async def serve(self, ready):
        self.loop, self.stopping = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await self.stopping.wait()
        server.close()

    async def _join(self, from_browser, to_browser):
        with suppress(OSError, asyncio.CancelledError):
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
            try:
                await asyncio.gather(
                    self._carry(from_browser, to_server), self._carry(from_server, to_browser)
                )
            finally:
                to_server.close()
        to_browser.close()

    async def _carry(self, reader, writer):
        """Bytes arrive late and in order, and so does a hang-up."""
        on_the_way = asyncio.Queue()

        async def take():
            with suppress(OSError):
                while data := await reader.read(1 << 16):
                    on_the_way.put_nowait((self.loop.time() + self.round_trip / 2, data))
            on_the_way.put_nowait((self.loop.time() + self.round_trip / 2, b""))

        async def deliver():
            while True:
                due, data = await on_the_way.get()
                await asyncio.sleep(due - self.loop.time())
                if not data or writer.is_closing():
                    return writer.close()
                writer.write(data)

        await asyncio.gather(take(), deliver())


@contextmanager
def slow_link(server_url, round_trip=ROUND_TRIP_SECONDS):
    """Delays pages, forms and sockets alike. A request that the browser drops still reaches the server."""
    link, ready = SlowLink(URL(server_url).port, round_trip), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(link.serve(ready)))
    thread.start()
    ready.wait()
    try:
        yield link
    finally:
        link.loop.call_soon_threadsafe(link.stopping.set)
        thread.join()


def double_click(control, gap_seconds=0.12):
    """Two clicks, the second before the first is answered. Playwright's own would wait for the page."""
    control.evaluate(
        "(control, gap) => { control.click(); setTimeout(() => control.click(), gap); }", gap_seconds * 1000
    )
