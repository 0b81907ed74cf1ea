"""The pages on which authors hand in their bots, and follow their submissions."""

import shlex
from typing import NamedTuple
from urllib.parse import urlencode

from aiohttp import web
from msgspec import Struct

from arena.leagues.league import League
from arena.model import Account
from arena.service.admin.league_controls import LeagueControls
from arena.service.hosting.intake import Receipt, SubmissionIntake, archive_limits
from arena.service.hosting.submissions import Submissions
from arena.service.node.node import Node
from arena.web.http.attachments import send_zip
from arena.web.http.bridge import in_asyncio, wait_for
from arena.web.http.disk_uploads import save_form
from arena.web.http.rendering import Page, PrivatePage, see_other
from arena.web.http.routes import LEAGUE, Access, Routes

routes = Routes()

_SUBMISSIONS = LEAGUE + "/submissions"


class ForTeam(Struct):
    team: str = ""

    @property
    def suffix(self) -> str:
        return "?" + urlencode({"team": self.team}) if self.team else ""


class SubmissionParts(NamedTuple):
    node: Node
    league: League
    submissions: Submissions
    intake: SubmissionIntake

    async def owner(self, caller: Account, query: ForTeam) -> Account:
        if not query.team:
            return caller
        team = await self.node.team_access.act_as(caller, query.team)
        self.node.memberships.directory.check_member(self.league, team)
        return team

    @property
    def base(self) -> str:
        return f"/leagues/{self.league.name}/submissions"


@routes.get(_SUBMISSIONS, Access.ACCOUNT)
async def submissions_page(
    caller: Account, query: ForTeam, parts: SubmissionParts, controls: LeagueControls
) -> Page:
    owner, directory = await parts.owner(caller, query), parts.node.memberships.directory
    teams = [team for team, people in directory.teams.items() if caller in people]
    options = ["--username", caller.name, "--league", parts.league.name]
    return PrivatePage(
        "hosting/submissions.html",
        owner=owner,
        options=shlex.join(options + ["--team", owner.name] * (owner != caller)),
        teams=[team.name for team in teams if directory.is_member(parts.league, team)],
        history=parts.submissions.history(owner),
        playing=parts.submissions.current(owner),
        why_not=parts.intake.why_not(owner),
        deadline=controls.settings.deadline,
        is_frozen=controls.is_frozen,
        base=parts.base,
        suffix=query.suffix,
    )


@routes.post(_SUBMISSIONS, Access.ACCOUNT, form_page=submissions_page)
async def submit(
    request: web.Request, caller: Account, query: ForTeam, parts: SubmissionParts
) -> web.Response:
    owner = await parts.owner(caller, query)
    parts.intake.check_may_submit(owner)
    async with parts.intake.upload_folder(owner) as folder:
        texts, source = await in_asyncio(save_form(request, folder, archive_limits(parts.league.hosting)))
        return _show(await parts.intake.submit(owner, caller, source, texts.get("note", "")), parts, query)


@routes.get(_SUBMISSIONS + "/{number}", Access.ACCOUNT)
async def submission_page(caller: Account, number: int, query: ForTeam, parts: SubmissionParts) -> Page:
    owner = await parts.owner(caller, query)
    return await show_submission(parts.submissions, owner, number, parts.base, query.suffix, is_own=True)


@routes.post(_SUBMISSIONS + "/{number}/restore", Access.ACCOUNT, form_page=submissions_page)
async def restore(caller: Account, number: int, query: ForTeam, parts: SubmissionParts) -> web.Response:
    return _show(await parts.intake.restore(await parts.owner(caller, query), caller, number), parts, query)


@routes.get(_SUBMISSIONS + "/{number}/code", Access.ACCOUNT, streams=True)
async def download(
    request: web.Request, caller: Account, number: int, query: ForTeam, parts: SubmissionParts
) -> web.StreamResponse:
    submission = parts.submissions.find(await wait_for(request, parts.owner, caller, query), number)
    return await send_zip(
        request, f"submission-{number}.zip", parts.submissions.read_archive(submission.sha256)
    )


async def show_submission(
    submissions: Submissions, owner: Account, number: int, base: str, suffix: str, *, is_own: bool
) -> Page:
    submission = submissions.find(owner, number)
    return PrivatePage(
        "hosting/submission.html",
        submission=submission,
        playing=submissions.current(owner),
        waits_for=submissions.waits_for(submission),
        output=await submissions.output(submission),
        base=base,
        suffix=suffix,
        is_own=is_own,
    )


def _show(receipt: Receipt, parts: SubmissionParts, query: ForTeam) -> web.Response:
    return see_other(f"{parts.base}/{receipt.submission.number}{query.suffix}")
