"""The admin's pages for the whole server."""

from aiohttp import web

from arena.model import Refusal
from arena.service.admin.enrolment import Summary, Terms
from arena.service.admin.handover import Link
from arena.service.admin.office import ACTS_PER_PAGE
from arena.service.admin.roster_file import MOST_MIB
from arena.service.admin.sheets import links_csv
from arena.web.admin.api import office_of
from arena.web.admin.orders import AboutAccount, AboutStudent, Paging, Registration, StudentLinks
from arena.web.admin.replies import download, private_page
from arena.web.rendering import see_other
from arena.web.reports.uploads import read_file_field
from arena.web.requests import LADDER, organiser, read_form, read_query, wait_for

routes = web.RouteTableDef()


def _site(request: web.Request) -> str:
    """The address that the organiser's browser uses, which behind a proxy the server cannot know."""
    return request.headers.get("Origin", "")


@routes.get("/admin")
async def home(request: web.Request) -> web.Response:
    await organiser(request)
    policy = await wait_for(request, office_of(request).door.policy)
    return private_page(
        request, "admin/home.html", None, policy=policy, leagues=request.app[LADDER].leagues.values()
    )


@routes.post("/admin/registration")
async def set_registration(request: web.Request) -> web.Response:
    admin, order = await organiser(request), await read_form(request, Registration)
    await wait_for(
        request, office_of(request).door.set_policy, admin, order.mode, order.new_code, order.reason
    )
    return see_other("/admin")


async def _accounts(
    request: web.Request, problem: Refusal | None = None, link: Link | None = None
) -> web.Response:
    people = await wait_for(request, office_of(request).people.everyone)
    return private_page(
        request, "admin/accounts.html", problem, people=people, link=link, site=_site(request)
    )


@routes.get("/admin/accounts")
async def accounts(request: web.Request) -> web.Response:
    await organiser(request)
    return await _accounts(request)


@routes.post("/admin/accounts/{act:add|reset-password|suspend|reinstate}")
async def act_on_account(request: web.Request) -> web.Response:
    admin, order = await organiser(request), await read_form(request, AboutAccount)
    office, act, name = office_of(request), request.match_info["act"], order.username.strip()
    try:
        if act in ("suspend", "reinstate"):
            await wait_for(request, office.people.set_suspended, admin, name, act == "suspend", order.reason)
            return see_other("/admin/accounts")
        issue = office.handover.add_account if act == "add" else office.handover.reset_password
        link = await wait_for(request, issue, admin, name, order.reason)
    except Refusal as refusal:
        return await _accounts(request, refusal)
    return await _accounts(request, link=link)


async def _roster(
    request: web.Request,
    problem: Refusal | None = None,
    summary: Summary | None = None,
    link: Link | None = None,
) -> web.Response:
    students = await wait_for(request, office_of(request).enrolment.students)
    values = {"students": students, "summary": summary, "link": link, "site": _site(request)}
    return private_page(request, "admin/roster.html", problem, **values)


@routes.get("/admin/roster")
async def roster(request: web.Request) -> web.Response:
    await organiser(request)
    return await _roster(request)


@routes.post("/admin/roster")
async def import_roster(request: web.Request) -> web.Response:
    admin, terms = await organiser(request), read_query(request, Terms)
    try:
        _, data = await read_file_field(request, "a roster", MOST_MIB)
        summary = await wait_for(request, office_of(request).enrolment.load, admin, data, terms)
    except Refusal as refusal:
        return await _roster(request, refusal)
    return await _roster(
        request, Refusal("invalid", "Nothing was imported.") if summary.problems else None, summary
    )


@routes.post("/admin/roster/links")
async def student_links(request: web.Request) -> web.Response:
    admin, order = await organiser(request), await read_form(request, StudentLinks)
    links = await wait_for(request, office_of(request).handover.student_links, admin, (), order.renew)
    if not links:
        return await _roster(
            request, Refusal("conflict", "Every student has joined, or has a link that still works.")
        )
    return download(links_csv(links, _site(request)), "student-links.csv", for_excel=True)


@routes.post("/admin/roster/{act:link|remove}")
async def act_on_student(request: web.Request) -> web.Response:
    admin, order, office = (
        await organiser(request),
        await read_form(request, AboutStudent),
        office_of(request),
    )
    try:
        if request.match_info["act"] == "remove":
            await wait_for(request, office.enrolment.remove, admin, order.roster_id.strip(), order.reason)
            return see_other("/admin/roster")
        [link] = await wait_for(
            request, office.handover.student_links, admin, [order.roster_id.strip()], True
        )
    except Refusal as refusal:
        return await _roster(request, refusal)
    return await _roster(request, link=link)


@routes.get("/admin/log")
async def log(request: web.Request) -> web.Response:
    await organiser(request)
    acts = await wait_for(request, office_of(request).acts, read_query(request, Paging).before)
    return private_page(request, "admin/log.html", None, acts=acts, has_more=len(acts) == ACTS_PER_PAGE)
