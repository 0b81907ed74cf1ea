"""Runners' tokens, and a league's runners and queue, in the JSON API."""

from msgspec import Struct

from arena.model import Account
from arena.service.admin.runner_overview import RunnerOverview
from arena.service.hosting.runner_tokens import AboutRunnerToken, RunnerToken, RunnerTokens
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake

routes = Routes("admin")


class RunnerTokenList(Struct):
    tokens: list[RunnerToken]


routes.post_to(
    RunnerTokens.make_runner_token,
    API + "/admin/runner-tokens",
    Access.ADMIN,
    Stake.DEPENDS,
    statuses={201: "Made"},
)
routes.get_to(RunnerOverview.get_runners, LEAGUE_API + "/admin/runners", Access.ADMIN, Stake.ALLOWED)


@routes.get(API + "/admin/runner-tokens", Access.ADMIN, Stake.ALLOWED)
async def list_runner_tokens(tokens: RunnerTokens) -> RunnerTokenList:
    """The runners' tokens."""
    return RunnerTokenList(await tokens.listed())


@routes.post(API + "/admin/runner-tokens/revoke", Access.ADMIN, Stake.DEPENDS)
async def revoke_runner_token(
    caller: Account, body: AboutRunnerToken, tokens: RunnerTokens
) -> RunnerTokenList:
    """Revoke a token, and cut off the runners that use it."""
    await tokens.revoke(caller, body)
    return RunnerTokenList(await tokens.listed())
