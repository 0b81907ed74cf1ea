"""Serves /healthz and /metrics."""

import asyncio
import hmac
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn

import aiohttp
from aiohttp import web
from msgspec import Struct
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, Gauge, generate_latest

from arena.service.members.authority import RosterView
from arena.service.metrics import LOOP_LAG_SECONDS
from arena.service.node.cluster import Peer
from arena.service.node.node import Node
from arena.web.http.addresses import RELAY_HEADER, is_relayed
from arena.web.http.bridge import NODE, wait_for
from arena.web.http.relay import RELAY, relay_credentials
from arena.web.http.requests import authenticate, authenticate_admin
from arena.web.http.routes import Routes, WithStatus

routes = Routes("server")

TOKEN_VARIABLE = "ARENA_METRICS_TOKEN"
_LAG_SAMPLE_SECONDS = 0.25
# Longer than the owner waits for its database.
_OWNER_SECONDS = 3
# In the order of a league's activity.
_ACTIVITY_GAUGES = {
    "arena_running_games": "Games offered or being played",
    "arena_online_players": "Bots and humans connected",
    "arena_waiting_players": "Ranked, with a slot free",
}
# In the order of `RunnerCounts`.
_RUNNER_GAUGES = {
    "arena_runners": "Runners connected",
    "arena_runner_slots": "Slots that runners have lent to the league",
    "arena_runner_slots_busy": "Those of them that are in use",
    "arena_runner_queue_checks": "Submissions that wait for a slot to be checked on",
    "arena_runner_queue_games": "Challenges and paused games that wait for a slot",
    "arena_runner_queue_bots": "Hosted bots that have a game due and no slot",
}
_ROSTER_GAUGES = {
    "arena_bots_without_submission": "Students, and others who have tried, with no accepted submission"
}


class Health(Struct, omit_defaults=True):
    status: Literal["ok", "down"]
    message: str = ""


@routes.get("/healthz", statuses={200: "It can", 503: "It cannot, and `message` says why"}, in_asyncio=True)
async def get_health(request: web.Request) -> WithStatus[Health]:
    """Whether the server can serve every league."""
    trouble = await _trouble(request)
    words = re.findall(r"[\w-]+", trouble or "")
    if any(league.membership.hidden and name in words for name, league in request.app[NODE].leagues.items()):
        trouble = "Part of the server is not working. See its log."
    return WithStatus(Health("down", trouble), 503) if trouble else WithStatus(Health("ok"), 200)


@routes.get("/metrics", in_asyncio=True)
async def metrics(request: web.Request, node: Node) -> web.Response:
    # They are not public: on a quiet server the count of actions shows when a player senses and moves.
    # The caller's address proves nothing, since a proxy on this machine passes on everyone's requests.
    if not _has_metrics_token(request):
        await authenticate(request)  # A scraper gets 401, and not the page for signing in.
        await authenticate_admin(request)
    is_healthy = await _trouble(request) is None
    gauges = CollectorRegistry()
    Gauge("arena_healthy", "1 if /healthz answers 200", registry=gauges).set(is_healthy)
    hosted = {name: each.runners for name, each in node.owned.items() if each.league.bots.takes_submissions}
    _add_gauges(gauges, _ACTIVITY_GAUGES, node.owned.activity())
    _add_gauges(gauges, _RUNNER_GAUGES, [(name, *runners.counts()) for name, runners in hosted.items()])
    # The metrics must not wait for a database that is away.
    if is_healthy:
        lacking = [
            (name, len(await wait_for(request, runners.without_submission, RosterView())))
            for name, runners in hosted.items()
        ]
        _add_gauges(gauges, _ROSTER_GAUGES, lacking)
    body = generate_latest(REGISTRY) + generate_latest(gauges)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


def _has_metrics_token(request: web.Request) -> bool:
    """Unlike an admin's token, it opens nothing else, and works while the database is down."""
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    token = os.environ.get(TOKEN_VARIABLE, "")
    is_comparable = bool(token) and scheme.lower() == "bearer" and (given + token).isascii()
    return is_comparable and hmac.compare_digest(given, token)


async def _trouble(request: web.Request) -> str | None:
    """This node answers for the leagues that it relays too, so it asks their owners."""
    node = request.app[NODE]
    owners = node.cluster.owners if node.cluster and not is_relayed(request) else {}
    leagues = {owner.id: league for league, owner in owners.items()}.values()
    _, *answers = await asyncio.gather(
        wait_for(request, node.check_database),
        *(_ask_owner(request, league, owners[league]) for league in leagues),
    )
    return node.trouble or next(filter(None, answers), None)


async def _ask_owner(request: web.Request, league: str, owner: Peer) -> str | None:
    headers = {RELAY_HEADER: relay_credentials(request, owner)}
    try:
        async with (
            asyncio.timeout(_OWNER_SECONDS),
            request.app[RELAY].client.get(f"{owner.address}/healthz", headers=headers) as answer,
        ):
            return None if answer.ok else f"Another node says: {(await answer.json())['message']}"
    except (aiohttp.ClientError, TimeoutError):
        return f"The node that owns the league {league} does not answer."


async def measure_loop_lag() -> NoReturn:
    loop = asyncio.get_running_loop()
    while True:
        due = loop.time() + _LAG_SAMPLE_SECONDS
        await asyncio.sleep(_LAG_SAMPLE_SECONDS)
        LOOP_LAG_SECONDS.observe(max(0, loop.time() - due))


def _add_gauges(registry: CollectorRegistry, meanings: dict[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is a league's name, and then its value for each gauge."""
    gauges = [Gauge(name, meaning, ["league"], registry=registry) for name, meaning in meanings.items()]
    for league, *values in rows:
        for gauge, value in zip(gauges, values, strict=True):
            gauge.labels(league).set(value)
