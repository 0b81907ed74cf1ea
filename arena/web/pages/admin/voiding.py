"""The page that previews voiding results by number, and then does it."""

from aiohttp import web
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.admin.voiding import ResultVoiding, Voiding, numbers_in
from arena.web.http.rendering import Page, PrivatePage, see_other
from arena.web.http.requests import Form, convert
from arena.web.http.routes import LEAGUE, Access, Routes, Stake

routes = Routes()

_PATH = LEAGUE + "/admin/void"
_TEMPLATE = "admin/void_results.html"


class ResultsToVoid(Struct):
    results: str = ""


@routes.get(_PATH, Access.ADMIN, Stake.ALLOWED)
async def preview(query: ResultsToVoid, form: Form, voiding: ResultVoiding) -> Page:
    text = form.get("results", query.results)
    try:
        return PrivatePage(_TEMPLATE, results=text, preview=await voiding.preview(numbers_in(text)))
    except Refusal as refusal:
        return PrivatePage(_TEMPLATE, results=text, preview=None, problem=refusal)


@routes.post(_PATH, Access.ADMIN, Stake.BARS, form_page=preview)
async def submit(caller: Account, league: League, form: Form, voiding: ResultVoiding) -> web.Response:
    numbers = numbers_in(form.get("results", ""))
    entry = await voiding.void(caller, convert({**form, "results": numbers}, Voiding))
    return see_other(f"/leagues/{league.name}/log", f"Voided {entry.subject}.")
