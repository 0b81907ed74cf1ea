"""`arena-bot download`: an account's finished games, as files."""

import os
import re
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

import click
import msgspec

from arena_client import wording
from arena_client.api import Api
from arena_client.driver import Json
from arena_client.errors import ClientError, Conflict
from arena_client.tasks import TaskGroup, ungrouped
from arena_client.terminal import say, warn

PAGE_SIZE = 1000
_AT_ONCE = 4
_VOID = "-void"


@dataclass(frozen=True)
class _Game:
    league: str
    number: int
    stem: str
    as_steps: bool
    """Whether its steps are wanted, in place of its file."""


async def download(
    api: Api, username: str, league: str | None, version: int | None, folder: Path, as_steps: bool = False
) -> None:
    games = []
    for name in await api.leagues_meant(league):
        games += await _list_games(api, name, {"player": username, "version": version}, as_steps)
    if not games:
        say(f"{username} has no finished games{'' if version is None else f' as version {version}'}.")
        return
    try:
        fetched, had = await _fetch_missing(api, games, folder)
    except OSError as error:
        raise ClientError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    skipped = f" It had {had} already." if had else ""
    say(f"Downloaded {wording.games(fetched)} to {folder}.{skipped}")


async def _list_games(api: Api, league: str, query: Json, as_steps: bool) -> list[_Game]:
    """List all the games afresh: since the last run, a game of any number may have ended or been voided."""
    games: list[_Game] = []
    before = None
    while True:
        page = (await api.get("leagues", league, "games", **query, before=before, limit=PAGE_SIZE))["games"]
        # A reported or imported result has no file.
        games += [_describe(league, game, as_steps) for game in page if game["source"] == "refereed"]
        if len(page) < PAGE_SIZE or page[-1]["number"] == before:
            return games
        before = page[-1]["number"]


def _describe(league: str, game: Json, as_steps: bool) -> _Game:
    number, ended_at = int(game["number"]), msgspec.convert(game["ended_at"], datetime)
    # With the time in its name, another server's game of the same number is not taken for this one.
    stem = f"{re.sub(r'[^A-Za-z0-9_-]', '_', league)}-{number}-{ended_at:%Y%m%dT%H%M%S}{'-steps' * as_steps}"
    return _Game(league, number, stem + _VOID if game["state"] == "voided" else stem, as_steps)


async def _fetch_missing(api: Api, games: list[_Game], folder: Path) -> tuple[int, int]:
    """Returns how many it fetched, and how many were there already."""
    folder.mkdir(parents=True, exist_ok=True)
    _set_aside_voided(games, folder)
    games = [game for game in games if not (game.as_steps and game.stem.endswith(_VOID))]
    present = {file.stem for file in folder.iterdir()}
    missing = [game for game in games if game.stem not in present]
    hidden = not (missing and sys.stderr.isatty())
    with click.progressbar(length=len(missing), show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        queue, left_out = iter(missing), []

        async def fetch_some() -> None:
            for game in queue:
                try:
                    await _fetch(api, game, folder)
                except Conflict as error:
                    left_out.append(game)
                    warn(f"Game {game.number} of {game.league} is left out. {error}")
                bar.update(1)

        with ungrouped(ClientError, OSError):
            async with TaskGroup() as tasks:
                for _ in range(_AT_ONCE):
                    tasks.create_task(fetch_some())
    return len(missing) - len(left_out), len(games) - len(missing)


def _set_aside_voided(games: list[_Game], folder: Path) -> None:
    """Set aside a copy from before the void. It still gives a result, but it may have been annotated."""
    outdated = {game.stem.removesuffix(_VOID): game for game in games if game.stem.endswith(_VOID)}
    for file in sorted(folder.iterdir()):
        if game := outdated.get(file.stem):
            kept = file.replace(file.with_name(f"{file.name}.before-void"))
            say(f"Game {game.number} of {game.league} has been voided. Your earlier copy is now {kept}.")


async def _fetch(api: Api, game: _Game, folder: Path) -> None:
    if game.as_steps:
        name, content = "steps.jsonl", await api.game_steps(game.league, game.number)
    else:
        name, content = await api.game_file(game.league, game.number)
    suffix = PurePosixPath(name).suffix  # Nothing else of the server's name is used.
    file = folder / (game.stem + (suffix if re.fullmatch(r"\.[A-Za-z0-9]{1,10}", suffix) else ".txt"))
    draft = file.with_name(f".{file.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
