"""Puts the parts of `arena-bot connect` and `arena-bot challenge` together."""

import asyncio
import signal
import sys

from arena_client.api import open_api
from arena_client.credentials import Credentials
from arena_client.leagues import choose_league
from arena_client.play.challenger import Challenger
from arena_client.play.connected_bot import ConnectedBot
from arena_client.play.connection import Connection
from arena_client.play.new_version import confirm, cost_of_new_version
from arena_client.play.options import Options
from arena_client.play.printer import Printer
from arena_client.processes.launcher_handle import LauncherHandle
from arena_client.processes.pool import Pool
from arena_client.tasks import Runner

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop  # Most of this process's work is waking up to pass a message on.


def play(launcher: LauncherHandle, options: Options) -> None:
    pool = Pool(launcher)
    with Runner(loop_factory=new_event_loop) as runner:
        try:
            game = runner.run(pool.open())
            # The loop stands still during each prompt, so that Ctrl-C can interrupt it.
            proof = options.account.proof()
            league, cost = runner.run(_league_and_cost(options, game, proof))
            if cost:
                confirm(cost, is_agreed=options.yes)
            runner.run(_play(pool, league, proof, options))
        finally:
            runner.run(pool.close())


async def _league_and_cost(options: Options, game: str | None, proof: Credentials) -> tuple[str, list[str]]:
    async with open_api(options.account.server, proof) as api:
        league = choose_league(await api.league_games(), options.league, game)
        return league, await cost_of_new_version(api, league) if options.new_version else []


async def _play(pool: Pool, league: str, proof: Credentials, options: Options) -> None:
    async with open_api(options.account.server, proof) as api:
        # For the cookie that gets a password past a flood of guesses. A relayed handshake brings none.
        await api.bot_status(league)
        printer = Printer(options)
        connection = Connection(api, league, printer)
        bot = (Challenger if options.challenges else ConnectedBot)(connection, pool, printer, options)
        loop = asyncio.get_running_loop()
        actions = {signal.SIGINT: bot.interrupt, signal.SIGTERM: bot.interrupt}
        # Under nohup it is ignored, and the bot is meant to play on.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            actions[signal.SIGHUP] = bot.hang_up
        for number in actions:
            # loop.add_signal_handler is not available on Windows.
            signal.signal(number, lambda sent, _: loop.call_soon_threadsafe(actions[signal.Signals(sent)]))
        try:
            await bot.run()
        finally:
            for number in actions:
                signal.signal(number, signal.SIG_IGN)  # What is left is a bounded clean-up.
