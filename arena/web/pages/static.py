"""The site's scripts, styles and icon, and those of a game's own board."""

import html
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from arena.games.protocol import WithBoard, WithIntroduction
from arena.leagues.league import League
from arena.web.http.rendering import HEADERS
from arena.web.http.routes import LEAGUE, Routes

routes = Routes()

_STATIC = Path(__file__).parent.parent / "static"


class BoardLinks(NamedTuple):
    script: str = "/static/games/plain-board.js"
    stylesheet: str = "/static/games/plain-board.css"
    introduction: str = ""
    viewer: str = ""
    """The address of a program's own viewer, for the script to show."""


def board_links(league: League) -> BoardLinks:
    if not isinstance(league.game, WithBoard):
        text = league.game.introduction if isinstance(league.game, WithIntroduction) else ""
        return BoardLinks(introduction="".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()))
    files, folder = league.game.board_files, f"/leagues/{league.name}/board/"
    return BoardLinks(folder + files.script, folder + files.stylesheet, files.introduction)


@routes.get(LEAGUE + "/board/{name:.+}", needs_past=False)
def board_file(league: League, name: str) -> web.FileResponse:
    if not isinstance(league.game, WithBoard):
        raise web.HTTPNotFound
    return _file(league.game.board_files.folder, name)


@routes.get("/static/{name:.+}")
def static(name: str) -> web.FileResponse:
    return _file(_STATIC, name)


def _file(folder: Path, name: str) -> web.FileResponse:
    if (path := _files_in(folder).get(name)) is None:
        raise web.HTTPNotFound
    return web.FileResponse(path, headers=HEADERS)


@cache
def _files_in(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
