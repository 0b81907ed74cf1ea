"""Keeps each league's house bots running, as `arena-bot` processes like anyone's."""

import subprocess
from contextlib import suppress

import structlog
import trio
from sqlalchemy.exc import OperationalError

from arena.leagues.league import League
from arena.service.league import LeagueService
from arena.service.node.node import Node
from arena.service.node.supervised import supervised_client

log = structlog.get_logger()

_LOOK_SECONDS = 0.5
_RESTART_SECONDS = 5


async def run_house_bots(node: Node, url: str) -> None:
    running: set[tuple[str, str]] = set()

    async def run(service: LeagueService, bot: str) -> None:
        try:
            with suppress(OperationalError):
                await _run_while_wanted(node, service, bot, url)
        finally:
            running.remove((service.league.name, bot))

    async with trio.open_nursery() as nursery:
        while True:
            for name, service in node.owned.items():
                for bot in service.league.house_bots:
                    if (name, bot) not in running and _is_wanted(service, bot):
                        running.add((name, bot))
                        nursery.start_soon(run, service, bot)
            await trio.sleep(_LOOK_SECONDS)


def _is_wanted(service: LeagueService, bot: str) -> bool:
    """Whether the bot should run. In an archived league, that is only while games are still running."""
    return bot in service.league.house_bots and (
        not service.league.is_archived or bool(service.games.running)
    )


async def _run_while_wanted(node: Node, service: LeagueService, bot: str, url: str) -> None:
    """Run one process. If the settings no longer call for it, it finishes its games first."""
    league = service.league
    username, token = await _sign_in(node, league, bot)
    command = ["connect", league.game.house_bots[bot]]
    command += ["--server", url, "--username", username, "--league", league.name]
    command += ["--ranked", "--max-games", str(league.house_bot_games)]
    bot_log = log.bind(league=league.name, account=username)
    is_dismissed = False

    async def watch(process: trio.Process, scope: trio.CancelScope) -> None:
        nonlocal is_dismissed
        while node.owned.get(league.name) is service:
            is_current = _is_wanted(service, bot) and service.league.house_bot_games == league.house_bot_games
            if not (is_current or is_dismissed):
                is_dismissed = True
                process.terminate()
            await trio.sleep(_LOOK_SECONDS)
        is_dismissed = True
        scope.cancel()

    client = supervised_client("arena_client", command, {"ARENA_TOKEN": token}, stderr=subprocess.PIPE)
    async with client as process, trio.open_nursery() as nursery:
        nursery.start_soon(watch, process, nursery.cancel_scope)
        assert process.stderr is not None
        async for output in process.stderr:
            bot_log.warning("a house bot complains", output=output.decode(errors="replace"))
        await process.wait()
        nursery.cancel_scope.cancel()
    if not is_dismissed:
        bot_log.warning("a house bot stopped, and will be restarted", status=process.returncode)
        await trio.sleep(_RESTART_SECONDS)


async def _sign_in(node: Node, league: League, bot: str) -> tuple[str, str]:
    """Its name and a fresh token. Revoking the last one stops any process that an earlier owner left."""
    account = await node.accounts.house_account(bot)
    for earlier in await node.tokens.of(account):
        if earlier.label == league.name:
            await node.tokens.revoke(account, earlier.id)
    _, secret = await node.tokens.issue(account, league.name)
    return account.name, secret
