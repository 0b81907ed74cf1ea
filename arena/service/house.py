"""Keeps each league's house bots running, as `arena-bot` processes like anyone's."""

import os
import subprocess
import sys

import structlog
import trio

from arena.league import League
from arena.service.ladder import Ladder

log = structlog.get_logger()

_RESTART_SECONDS = 5
_EXIT_SECONDS = 3


async def run_house_bots(ladder: Ladder, url: str) -> None:
    leagues = [hall.league for hall in ladder.halls.values()]
    async with trio.open_nursery() as nursery:
        for bot in sorted({bot for league in leagues for bot in league.house_bots}):
            account = await ladder.accounts.house_account(bot)
            for earlier in await ladder.tokens.of(account):
                await ladder.tokens.revoke(account, earlier.id)
            _, secret = await ladder.tokens.issue(account, "house bot")
            for league in leagues:
                if bot in league.house_bots:
                    nursery.start_soon(_keep_running, league, bot, account.name, secret, url)


async def _keep_running(league: League, bot: str, username: str, token: str, url: str) -> None:
    command = [sys.executable, "-P", "-m", "arena_client", "connect", league.game.house_bots[bot]]
    command += ["--server", url, "--username", username, "--league", league.name]
    command += ["--ranked", "--max-games", str(league.house_bot_games), "--supervised"]
    while True:
        # It exits when its standard input closes, so it cannot outlive even a killed server.
        # Its own session keeps a terminal's Ctrl-C from making it resign.
        process = await trio.lowlevel.open_process(
            command, stdin=subprocess.PIPE, env={**os.environ, "ARENA_TOKEN": token}, start_new_session=True
        )
        try:
            status = await process.wait()
        finally:
            with trio.move_on_after(_EXIT_SECONDS, shield=True):
                assert process.stdin is not None
                await process.stdin.aclose()
                await process.wait()
            process.kill()
        log.warning("a house bot stopped, and will be restarted", league=league.name, bot=bot, status=status)
        await trio.sleep(_RESTART_SECONDS)
