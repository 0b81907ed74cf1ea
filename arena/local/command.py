"""Puts the parts of `arena match` together."""

import asyncio
import random
import signal
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from arena.league import League
from arena.local.adjudication import Adjudication
from arena.local.bots import has_search_limit, naming_failure
from arena.local.contestant import Contestant
from arena.local.display import Display
from arena.local.openings import Openings
from arena.local.replays import MatchFolder
from arena.local.series import Series
from arena.local.summary import hypotheses, summary_lines
from arena.local.tally import MatchTally
from arena.local.terms import league_and_openings
from arena.model import Json
from arena.settings import fields
from arena_client.terminal import printable, say
from bayeselo.command.terminal import counted

if TYPE_CHECKING:
    from arena.local.sprt import Sprt

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop  # Much of a quick match is waking up to pass a move on.

_SUMMARY_FILE = "summary.txt"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_QUIET_LOAD_SECONDS = 3.0


@dataclass(frozen=True)
class Options:
    settings: Json
    """The game's settings, as in a league."""
    games: int
    parallel: int
    sprt: "Sprt | None"
    out: Path
    adjudication: Adjudication
    shuffler: random.Random | None
    """What draws the book's openings, unless they are played in order."""


def run_match(bots: Sequence[Contestant], options: Options) -> bool:
    """Prints the result, however the match ends. Returns False if it was interrupted."""
    try:
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(_run(bots, options))
    except asyncio.CancelledError:
        return False
    return True


async def _run(bots: Sequence[Contestant], options: Options) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task is not None
    for number in _STOP_SIGNALS:
        # loop.add_signal_handler is not available on Windows.
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
    # Every engine may be getting ready at once, and none may wait for a thread that a hung one holds.
    loop.set_default_executor(ThreadPoolExecutor(len(bots) * (options.parallel + 1)))
    display = Display()
    try:
        plays = {}
        for bot in bots:
            notice = loop.call_later(_QUIET_LOAD_SECONDS, display.note, f"Still loading {bot.spec.source}")
            with naming_failure(bot.spec):
                plays[bot.spec.label] = await bot.load()
            notice.cancel()
        # A default clock would cut short the search that the user asked for.
        defaults = {"clock": "none"} if any(has_search_limit(bot.spec) for bot in bots) else {}
        league, openings = league_and_openings(
            defaults | options.settings, plays, options.shuffler, display.note
        )
        await _play(bots, league, openings, options, display)
    finally:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # What is left is a bounded clean-up.
        await asyncio.gather(*(bot.close() for bot in bots))


def _introduction(bot: Contestant) -> str:
    spec = bot.spec
    name = f"{spec.name}, " if spec.given_name else ""
    folder = f", run in {bot.folder}" if bot.folder else ""
    return f"{spec.label}: {name}{spec.source}{folder}"


async def _play(
    bots: Sequence[Contestant], league: League, openings: Openings, options: Options, display: Display
) -> None:
    replays, tally = MatchFolder(options.out), MatchTally(options.sprt)
    series = Series(league, bots, openings, options.adjudication, options.games, tally, replays, display)
    parallel = min(options.parallel, options.games)
    length = f"{'up to ' if options.sprt else ''}{counted(options.games, 'game')}"
    clocks = " against ".join(dict.fromkeys(bot.spec.clock or league.timing.clock for bot in bots))
    heading = [
        *map(_introduction, bots),
        f"{league.game.title}, clock {clocks}, {length}, {parallel} at a time",
    ]
    if options.sprt:
        heading.append(hypotheses(options.sprt))
    for line in heading:
        say(line)
    lines = ["", "Stopped early."]
    try:
        await series.play(parallel)
        lines[1:] = ["Stopped undecided: the games only repeat."] if series.ran_dry else []
    finally:
        display.clear()
        lines += summary_lines(tally, takes_book="book" in fields(type(league.game)))
        saved = [f"Replays are in {replays.folder}"]
        if series.joined_suffix and (joined := replays.joined_file(series.joined_suffix)).exists():
            saved.append(f"All the games are in {joined}")
        for line in lines + saved:
            say(line)
        replays.log(_SUMMARY_FILE, map(printable, heading + lines))
