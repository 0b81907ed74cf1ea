"""A league's admin page, and the public page of its frozen standings."""

from aiohttp import web

from arena.model import Refusal
from arena.service.admin.controls import SPECTATORS_LAG_SECONDS, written
from arena.service.admin.overview import survey
from arena.service.hall import Hall
from arena.web.admin.orders import Deadline, Order
from arena.web.admin.replies import private_page
from arena.web.rendering import page, see_other
from arena.web.requests import loaded_hall_of, organiser, read_form, wait_for

routes = web.RouteTableDef()


def _deadline(hall: Hall) -> str | None:
    return None if (deadline := hall.controls.settings.deadline) is None else written(deadline)


async def _controls(request: web.Request, hall: Hall, problem: Refusal | None = None) -> web.Response:
    overview = await wait_for(request, survey, hall)
    values = {"hall": hall, "league": hall.league, "overview": overview, "deadline": _deadline(hall)}
    return private_page(request, "admin/league.html", problem, **values)


@routes.get("/leagues/{league}/admin")
async def controls(request: web.Request) -> web.Response:
    await organiser(request)
    return await _controls(request, await loaded_hall_of(request))


@routes.post("/leagues/{league}/admin/{act:pause|resume|freeze|unfreeze}")
async def act(request: web.Request) -> web.Response:
    admin, hall, name = await organiser(request), await loaded_hall_of(request), request.match_info["act"]
    order = await read_form(request, Deadline if name == "freeze" else Order)
    try:
        if name in ("pause", "resume"):
            await wait_for(request, hall.controls.set_paused, admin, name == "pause", order.reason)
        else:
            at = order.at if isinstance(order, Deadline) else None
            await wait_for(request, hall.controls.set_deadline, admin, at, order.reason)
    except Refusal as refusal:
        return await _controls(request, hall, refusal)
    return see_other(f"/leagues/{hall.league.name}/admin")


@routes.get("/leagues/{league}/frozen")
async def frozen_standings(request: web.Request) -> web.Response:
    hall = await loaded_hall_of(request)
    frozen = None
    if hall.controls.is_frozen:
        frozen = await wait_for(request, hall.controls.frozen, SPECTATORS_LAG_SECONDS)
    return page(request, "admin/frozen.html", league=hall.league, frozen=frozen, deadline=_deadline(hall))
