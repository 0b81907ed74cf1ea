"""Serves local games to a browser on this machine, in the site's replay viewer."""

import asyncio
import hashlib
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler

from arena.games.record import write_file
from arena.local.output import START, read_transcript
from arena.local.replays import output_file, viewer_file
from arena.local.saved_game import SavedGame
from arena.model import Json, SetupError, Side
from arena.referee import ReplayError
from arena.review.finding import find_game, games_in, latest_folder
from arena.web.http.attachments import attachment
from arena.web.http.rendering import HEADERS, fragment, html_response
from arena.web.pages.games.frames import FrameBuilder, encode_frames
from arena.web.pages.games.own_viewer import encode_views, viewer_links, viewer_of, viewer_response
from arena.web.pages.static import board_file, board_links, static
from arena_client.processes.link import LOOPBACK
from arena_client.processes.preparation import END
from arena_client.terminal import say

_GAME = "/games/{number:[0-9]{1,18}}"


class OutputBlock(NamedTuple):
    """What one side printed for one step of the replay."""

    step: int
    side: Side
    title: str
    lines: list[str]


class LocalViewer:
    """The pages of `arena view`."""

    def __init__(self, place: str | None, settings: Json) -> None:
        self._watched = latest_folder(place) if place is None or Path(place).is_dir() else None
        """The folder whose games are listed. It is read again for each list, as they may still be playing."""
        self._title = str(self._watched or place)
        self._found = games_in(self._watched) if self._watched else find_game(self._title, settings)

    def serve(self, port: int, *, opens_browser: bool) -> None:
        """Serves until Ctrl-C."""
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise SetupError(f"Cannot listen on port {port}: {error.strerror}.") from None
        with listener:
            page = "" if self._watched else f"games/{self._found.games[0].number}"
            address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{page}"
            say(f"The games are at {address} until you press Ctrl-C.")
            if opens_browser:  # A browser in the terminal does not return until it is closed.
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            web.run_app(self._application(), sock=listener, print=None, access_log=None, shutdown_timeout=1)

    def _application(self) -> web.Application:
        app = web.Application(middlewares=[_only_from_here])
        app.router.add_get("/", self._list)
        app.router.add_get(_GAME, self._page)
        app.router.add_get(_GAME + "/frames", self._frames)
        app.router.add_get(_GAME + "/views", self._views)
        app.router.add_get("/viewers/{sha256}", self._viewer)
        app.router.add_get(_GAME + "/file", self._file)
        app.router.add_get("/static/{name:.+}", self._static)
        app.router.add_get("/leagues/{league}/board/{name:.+}", self._board)
        return app

    async def _list(self, _: web.Request) -> web.Response:
        with suppress(SetupError):  # The folder has been removed meanwhile.
            self._found = await asyncio.to_thread(games_in, self._watched) if self._watched else self._found
        games = [game for game in self._found.games if game.ending.is_result]
        return self._render("local/listing.html", games=sorted(games, key=lambda game: game.number))

    async def _page(self, request: web.Request) -> web.Response:
        saved = await self._game(request)
        folder, league = self._found.folder, self._found.league
        has_viewer = await asyncio.to_thread(self._read_viewer, sha256 := viewer_of(league.game))
        return self._render(
            "local/game.html",
            board=viewer_links(f"/viewers/{sha256}") if has_viewer else board_links(league),
            scheduled=saved.scheduled,
            ending=saved.ending,
            clocks=dict.fromkeys(saved.clocks) if folder else (),
            blocks=await asyncio.to_thread(self._output, folder, saved) if folder else [],
            hosted_seats=(),
            set_aside=None,
        )

    async def _frames(self, request: web.Request) -> web.Response:
        saved, league = await self._game(request), self._found.league
        body = await asyncio.to_thread(encode_frames, league.terms, saved.log, saved.ending, saved.controls)
        return web.Response(body=body, content_type="application/json", headers=HEADERS)

    async def _views(self, request: web.Request) -> web.Response:
        saved = await self._game(request)
        body = await asyncio.to_thread(encode_views, self._found.league.terms, saved.log, saved.names)
        return web.Response(body=body, content_type="application/json", headers=HEADERS)

    async def _viewer(self, request: web.Request) -> web.Response:
        return viewer_response(await asyncio.to_thread(self._read_viewer, request.match_info["sha256"]))

    def _read_viewer(self, sha256: str) -> bytes | None:
        with suppress(OSError):
            content = viewer_file(self._found.folder or Path()).read_bytes()
            return content if hashlib.sha256(content).hexdigest() == sha256 else None
        return None

    async def _file(self, request: web.Request) -> web.Response:
        saved = await self._game(request)
        name, text = write_file(self._found.league.game, saved.record)
        return web.Response(text=text, headers=attachment(name))

    async def _static(self, request: web.Request) -> web.StreamResponse:
        return static(request.match_info["name"])

    async def _board(self, request: web.Request) -> web.StreamResponse:
        return board_file(self._found.league, request.match_info["name"])

    async def _game(self, request: web.Request) -> SavedGame:
        for saved in self._found.games:
            if saved.number == int(request.match_info["number"]) and saved.ending.is_result:
                try:
                    await asyncio.to_thread(saved.check, self._found.league.terms)
                except ReplayError as error:
                    raise web.HTTPConflict(text=str(error)) from None
                return saved
        raise web.HTTPNotFound(text="There is no game with that number.")

    def _output(self, folder: Path, saved: SavedGame) -> list[OutputBlock]:
        builder = FrameBuilder(self._found.league.terms, saved.controls)
        builder.extend(saved.log)
        blocks, closing = [], len(builder.frames)
        for side in saved.sides:
            own = zip(builder.action_frames[side], saved.chosen_by(side), strict=False)
            places = {str(n): (step, f"action {n}: {action}") for n, (step, action) in enumerate(own, 1)}
            places |= {START: (0, "at the start"), END: (closing, "at the end")}
            with suppress(OSError):  # It printed nothing.
                text = output_file(folder, saved.number, side).read_text("utf-8", "replace")
                for action, lines in read_transcript(text).items():
                    step, title = places.get(action, (closing, f"action {action}, which it never gave"))
                    blocks.append(OutputBlock(step, side, title, lines))
        return sorted(blocks, key=lambda block: block.step)

    def _render(self, template: str, **values: object) -> web.Response:
        league = self._found.league
        return html_response(fragment(template, title=self._title, league=league, game=league.game, **values))


@web.middleware
async def _only_from_here(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Another site could otherwise read the bots' output, by pointing its own name at this machine.
    if request.host.partition(":")[0] not in (LOOPBACK, "localhost"):
        raise web.HTTPForbidden(text=f"Open this page at {LOOPBACK}.")
    return await handler(request)
