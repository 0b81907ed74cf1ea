"""Puts the parts of `arena match` together."""

import asyncio
import os
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from arena.local.bots import naming_failure
from arena.local.contestant import BotSpec, Contestant
from arena.local.display import Display
from arena.local.event_loop import ignore_stop_signals, run_until_stopped
from arena.local.game_loop import GameLoop
from arena.local.match_schedule import MatchSchedule
from arena.local.play_options import RESUME_ADVICE, PlayOptions
from arena.local.replays import GamesFolder, folder_to_resume, new_folder
from arena.local.seeds import Chance
from arena.local.summary import hypotheses, summary_lines
from arena.local.tally import MatchTally
from arena.model import Json
from arena.settings.parsing import fields
from arena_client.terminal import printable, say
from bayeselo.command.terminal import counted

if TYPE_CHECKING:
    from arena.local.sprt import Sprt

_KIND = "match"
_SUMMARY_FILE = "summary.txt"
_QUIET_LOAD_SECONDS = 3.0


@dataclass(frozen=True)
class MatchOptions:
    play: PlayOptions
    games: int
    sprt: "Sprt | None"
    out: Path


def run_match(bots: Sequence[Contestant], options: MatchOptions) -> bool:
    """Prints the result, however the match ends. Returns False if it was interrupted."""
    return run_until_stopped(partial(_run, bots, options), options.play.parallel)


async def _run(bots: Sequence[Contestant], options: MatchOptions) -> None:
    loop, play, specs = asyncio.get_running_loop(), options.play, [bot.spec for bot in bots]
    display = Display(is_quiet=play.is_quiet)
    try:
        fixed = _fixed(specs, options)
        path, header = (
            folder_to_resume(options.out, _KIND, fixed, play.allowed_changes)
            if play.resumes
            else (None, None)
        )
        chance = header.chance if header else Chance.of(play.seed)
        plays = {}
        for bot in bots:
            notice = loop.call_later(_QUIET_LOAD_SECONDS, display.note, f"Still loading {bot.spec.source}")
            with naming_failure(bot.spec):
                plays[bot.spec.label] = await bot.load(display.loading_transcript(bot.spec.label))
            notice.cancel()
        league, openings = play.league_and_openings(specs, plays, chance, display)
        sources = {spec.name: printable(spec.source) for spec in specs}
        header = header or play.header(fixed, chance, league, sources, specs)
        path = path or new_folder(options.out, _KIND)
        with closing(GamesFolder(path, header, league.game, resumes=play.resumes)) as folder:
            await _play(bots, GameLoop(league, openings, play.adjudication, chance, folder, display), options)
    finally:
        ignore_stop_signals()
        await asyncio.gather(*(bot.close() for bot in bots))


def _fixed(specs: Sequence[BotSpec], options: MatchOptions) -> Json:
    fixed: Json = {"--games": options.games, "the test": options.sprt and hypotheses(options.sprt)}
    for spec in specs:
        side = spec.label.lower()
        fixed |= {
            f"bot {spec.label}": printable(spec.source),
            f"--name-{side}": spec.given_name,
            f"--folder-{side}": spec.folder and printable(str(spec.folder)),
            f"--clock-{side}": spec.clock,
            # The values may be secrets.
            f"--env-{side}": {
                printable(key): f"#{zlib.crc32(os.fsencode(value)):08x}"
                for key, value in spec.variables.items()
            },
        }
    return options.play.fixed() | fixed | {"the current folder": printable(str(Path.cwd()))}


def _introduction(bot: Contestant) -> str:
    spec = bot.spec
    name = f"{spec.name}, " if spec.given_name else ""
    folder = f", run in {bot.folder}" if bot.folder else ""
    return f"{spec.label}: {name}{spec.source}{folder}"


async def _play(bots: Sequence[Contestant], loop: GameLoop, options: MatchOptions) -> None:
    league, replays, tally = loop.league, loop.folder, MatchTally(options.sprt)
    schedule = MatchSchedule(loop, bots, options.games, tally)
    parallel = min(options.play.parallel, options.games)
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
    if options.play.resumes:
        say(f"Resuming {replays.folder} after {counted(len(replays.earlier_games), 'game')}")
    lines = ["", "Stopped early."]
    advice = [RESUME_ADVICE]
    try:
        await schedule.play(parallel)
        advice = []
        lines[1:] = ["Stopped undecided: the games only repeat."] if schedule.ran_dry else []
    finally:
        loop.display.clear()
        lines += summary_lines(tally, takes_book="book" in fields(type(league.game)))
        saved = [f"Replays are in {replays.folder}"]
        if (joined := replays.joined_file) and joined.exists():
            saved.append(f"All the games are in {joined}")
        for line in lines + saved + advice:
            say(line)
        replays.save(_SUMMARY_FILE, "".join(f"{printable(line)}\n" for line in heading + lines))
