"""Shows a finished game in its program's own viewer, which can reach nothing of the site or the network."""

from collections.abc import Iterable, Sequence

import msgspec
from aiohttp import web

from arena.games import Game
from arena.games.programs import ProgramGame, ProgramState
from arena.model import Json
from arena.referee import Event, Referee, Terms
from arena.web.http.rendering import HEADERS
from arena.web.pages.static import BoardLinks

_SEALED_OFF = HEADERS | {
    # The sandbox is in the policy, so that it holds also when the viewer's address is opened directly.
    "Content-Security-Policy": (
        "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "private, max-age=31536000, immutable",
}


def viewer_of(game: Game) -> str:
    """The hash of its own viewer, if it has one."""
    return game.described.viewer if isinstance(game, ProgramGame) else ""


def viewer_links(address: str) -> BoardLinks:
    return BoardLinks(script="/static/games/own-viewer.js", viewer=address)


def viewer_response(content: bytes | None) -> web.Response:
    if content is None:
        raise web.HTTPNotFound
    return web.Response(body=content, content_type="text/html", charset="utf-8", headers=_SEALED_OFF)


def encode_views(terms: Terms, log: Iterable[Event], players: Sequence[str]) -> bytes:
    """What the viewer is given: a step for each frame of the replay. It blocks, so call it in a thread."""
    referee = Referee(*terms)
    state, steps = referee.state, list[Json]()
    if not isinstance(state, ProgramState):
        raise web.HTTPNotFound
    for event in log:
        counts = [*map(len, referee.steps)]
        referee.restore([event])
        actions = {side: own[-1].action for side, own in enumerate(referee.steps) if len(own) > counts[side]}
        if actions or not (steps or state.needs_seed or state.needs_reply):
            observation = state.prompt_for(state.acting[0]).observation if state.acting else None
            steps.append({"actions": actions, "observation": observation, "view": state.view()})
    return msgspec.json.encode({"players": players, "steps": steps})
