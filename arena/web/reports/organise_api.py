"""The organisers' acts and their public log, in the JSON API."""

from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from arena.model import Account, Refusal
from arena.service.reports.claims import Number
from arena.service.reports.importing import Import
from arena.service.reports.organising import Organising, Registration, SeasonEnd, Settlement, Voiding, Winners
from arena.store.acts import Act
from arena.web.reports.paths import API
from arena.web.reports.shapes import act_json, tournaments_json
from arena.web.reports.uploads import read_raw
from arena.web.requests import loaded_hall_of, organiser, read_body, read_query, reply, wait_for

routes = web.RouteTableDef()

_Order = TypeVar("_Order")
_MOST_IMPORT_MIB = 128


class LogQuery(Struct):
    before: Number | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 50


def _route(
    path: str, shape: type[_Order], act: Callable[[Organising, Account, _Order], Awaitable[Act]]
) -> None:
    @routes.post(API + path)
    async def carry_out(request: web.Request) -> web.Response:
        account, hall = await organiser(request), await loaded_hall_of(request)
        order = await read_body(request, shape)
        return reply(act_json(await wait_for(request, act, hall.reports.organising, account, order)))


_route("/tournaments", Registration, Organising.register)
_route("/winners", Winners, Organising.name_winners)
_route("/end-season", SeasonEnd, Organising.end_season)
_route("/settle", Settlement, Organising.settle)
_route("/void", Voiding, Organising.void)


@routes.post(API + "/import")
async def import_rows(request: web.Request) -> web.Response:
    account, hall = await organiser(request), await loaded_hall_of(request)
    try:
        order = msgspec.json.decode(await read_raw(request, "an import", _MOST_IMPORT_MIB), type=Import)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("malformed", f"{str(error)[:200]}.") from error
    summary = await wait_for(request, hall.reports.importer.load, account, order)
    return reply(summary)


@routes.get(API + "/tournaments")
async def tournaments(request: web.Request) -> web.Response:
    return reply({"tournaments": tournaments_json((await loaded_hall_of(request)).reports.clerk.facts)})


@routes.get(API + "/log")
async def log(request: web.Request) -> web.Response:
    hall, query = await loaded_hall_of(request), read_query(request, LogQuery)
    acts = await wait_for(request, hall.reports.records.log, query.before, query.limit)
    return reply({"acts": [{"id": act.id, **act_json(act)} for act in acts]})
