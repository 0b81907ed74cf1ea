"""Runners' tokens, and a league's runners and queue, in the JSON API."""

from arena.service.admin.runner_overview import RunnerOverview
from arena.service.hosting.runner_tokens import RunnerTokens
from arena.web.http.routes import API, LEAGUE_API, Access, Routes, Stake

routes = Routes("admin")


routes.post_to(
    RunnerTokens.make_runner_token,
    API + "/admin/runner-tokens",
    Access.ADMIN,
    Stake.DEPENDS,
    statuses={201: "Made"},
)
routes.get_to(RunnerOverview.get_runners, LEAGUE_API + "/admin/runners", Access.ADMIN, Stake.ALLOWED)


routes.get_to(RunnerTokens.list_runner_tokens, API + "/admin/runner-tokens", Access.ADMIN, Stake.ALLOWED)
routes.post_to(
    RunnerTokens.revoke_runner_token, API + "/admin/runner-tokens/revoke", Access.ADMIN, Stake.DEPENDS
)
