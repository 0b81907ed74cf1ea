"""Decides which leagues a request may know of. To anyone else, a hidden league does not exist."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import NamedTuple

from aiohttp import web

from arena.accounts import Token
from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.grades.grades import Grades
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.requests import CALLER, authenticate


class Viewer(NamedTuple):
    """Whom a request is from, as far as hidden leagues go."""

    account: Account | None = None
    token: Token | None = None
    is_server_admin: bool = False


_VIEWER = web.RequestKey("viewer", Viewer)
_SEES_HIDDEN = web.RequestKey("sees_hidden", bool)
ON_SHUT_OUT = web.RequestKey[Callable[[Refusal], None]]("on_shut_out")
"""What a stream does, in place of being cut off, when its client may no longer have it."""


async def visible_leagues(request: web.Request) -> dict[str, League]:
    viewer = await _viewer(request)
    return {name: each for name, each in request.app[NODE].leagues.items() if _may_see(request, viewer, each)}


async def find_league(request: web.Request, name: str) -> League | None:
    """The league, if there is one that this request may know of."""
    league = request.app[NODE].leagues.get(name)
    if league and not league.membership.hidden:
        return league
    league = (await visible_leagues(request)).get(name)
    request[_SEES_HIDDEN] = league is not None
    return league


async def league_named(request: web.Request, name: str) -> League:
    if league := await find_league(request, name):
        return league
    others = ", ".join(await visible_leagues(request)) or "none that you can see"
    raise Refusal("not_found", f"There is no league {name[:40]!r}. This server has: {others}.")


def is_known_to(request: web.Request, name: str) -> bool:
    """Whether a reply may admit that the league in the path exists."""
    league = request.app[NODE].leagues.get(name)
    return league is not None and (not league.membership.hidden or request.get(_SEES_HIDDEN, False))


async def keep_from_caches(request: web.Request, response: web.StreamResponse) -> None:
    if request.get(_SEES_HIDDEN):
        response.headers["Cache-Control"] = "no-store"


async def sees_private_game(request: web.Request, grades: Grades, number: int) -> bool:
    """Whether that is a game against a baseline, which this request may see."""
    viewer = (await _viewer(request)).account if grades.is_private(number) else None
    return viewer is not None and await wait_for(request, grades.may_see, viewer, number)


def has_games_left(request: web.Request, league: League, account: Account) -> bool:
    """Whether a tournament still expects the account, which may have been put out since its cut-off."""
    service = request.app[NODE].owned.get(league.name)
    return service is not None and service.tournaments.director.expects(account)


def check_admitted(request: web.Request, league: League, account: Account) -> None:
    """Refuse all but members. One that has games left in a tournament may still read and connect."""
    if request.method != "GET" or not has_games_left(request, league, account):
        request.app[NODE].memberships.directory.check_member(league, account)


@contextmanager
def while_admitted(request: web.Request, name: str, member: Account | None) -> Iterator[None]:
    """End a socket or a download once its client may not see the league, or `member` has ceased to be one."""
    node = request.app[NODE]
    # Where the league was not hidden, nobody has been asked for a password.
    viewer = request.get(_VIEWER) or _browser(request)

    def cut_off(*_: object) -> None:
        if request.transport:
            request.transport.abort()

    def check() -> None:
        if (league := node.leagues.get(name)) is None:
            return
        if member is not None:
            try:
                check_admitted(request, league, member)
            except Refusal as refusal:
                request.get(ON_SHUT_OUT, cut_off)(refusal)
        elif not _may_see(request, viewer, league):
            cut_off()

    token = viewer.token if member is None and _SEES_HIDDEN in request else None
    with node.memberships.watching(check), node.tokens.watching(token, cut_off) if token else nullcontext():
        check()
        yield


def _may_see(request: web.Request, viewer: Viewer, league: League) -> bool:
    if viewer.is_server_admin or request.app[NODE].memberships.may_see(league, viewer.account):
        return True
    return viewer.account is not None and has_games_left(request, league, viewer.account)


def _browser(request: web.Request) -> Viewer:
    account, token = request.get(CALLER, (None, None))
    return Viewer(account, token, bool(token and token.is_admin))


async def _viewer(request: web.Request) -> Viewer:
    if _VIEWER not in request:
        viewer = _browser(request)
        if "Authorization" in request.headers:
            # A page may be behind a proxy that asks for a password of its own.
            with nullcontext() if "/api/" in request.path else suppress(Refusal):
                viewer = Viewer(*await authenticate(request))
        if viewer.account and any(each.membership.hidden for each in request.app[NODE].leagues.values()):
            is_admin = await wait_for(request, request.app[NODE].accounts.is_admin, viewer.account)
            viewer = viewer._replace(is_server_admin=is_admin)
        request[_VIEWER] = viewer
    return request[_VIEWER]
