"""Finds a finished game: in a match's or a tournament's folder, in a file, or on a server."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import msgspec

from arena.games import game_class, game_names
from arena.games.protocol import WithFileReader
from arena.games.record import ReadGame, read_log
from arena.leagues.league import League
from arena.local.journal import JOURNAL, has_journal, read_journal
from arena.local.replays import played_folders
from arena.local.saved_game import SavedGame
from arena.local.terms import as_played, league_for
from arena.model import Json, SetupError
from arena.referee import Referee, ReplayError, Timing
from arena_client.errors import ClientError

_ADDRESS = re.compile(
    r"(https?://.+?)(?:/api/v1)?/leagues/([^/]+)/games/([0-9]{1,18})(?:/file)?/?(?:[?#].*)?"
)
_LARGEST_FILE = 256 << 20
_GameName = Callable[[], str | None]


@dataclass(frozen=True)
class FoundGames:
    league: League
    games: Sequence[SavedGame]
    folder: Path | None = None
    """Where they were played, if that was on this machine."""
    sources: dict[str, str] = field(default_factory=dict)
    """What each local bot was, by its name."""


def latest_folder(parent: str | None) -> Path:
    """That of the match or tournament which was played last, in `parent` or else in the usual places."""
    places, kinds = [parent] if parent else ["arena-matches", "arena-tournaments"], ("match", "tournament")
    folders = [each for place in places for kind in kinds for each in played_folders(Path(place), kind)]
    if not folders:
        where = " or ".join(places)
        raise SetupError(f"No match or tournament is in {where}. Name its folder, or a game's file.")
    return max(folders, key=lambda folder: (folder / JOURNAL).stat().st_mtime)


def games_in(folder: Path) -> FoundGames:
    header, games, _ = read_journal(folder)
    league, terms = league_for({"game": header.game_name}, {}), header.terms
    return FoundGames(as_played(replace(league, game=terms.game), terms), games, folder, header.sources)


def find_game(place: str, settings: Json, bots_game: _GameName = lambda: None) -> FoundGames:
    """The one game in a file or at an address. `settings` and `bots_game` supply what it does not say."""
    if place.startswith(("http://", "https://")):
        return _read(place, *_download(place), settings, bots_game)
    path = Path(place)
    if found := _local_game(path):
        return found
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE)
    except OSError as error:
        remedy = " Name one game's file." if path.is_dir() else ""
        raise SetupError(f"Cannot read {path}: {error.strerror}.{remedy}") from None
    return _read(place, content, 1, {}, settings, bots_game)


def _local_game(path: Path) -> FoundGames | None:
    if (named := re.fullmatch(r"game-([0-9]+)\.\w+", path.name)) and path.is_file():
        beside = path.absolute().parent
        for folder in filter(has_journal, [beside, *([beside.parent] if beside.name == "games" else [])]):
            found = games_in(folder)
            for saved in (game for game in found.games if game.number == int(named[1])):
                try:
                    saved.check(found.league.terms)
                except ReplayError as error:
                    raise SetupError(f"{path}: {error}") from None
                return replace(found, games=[saved])
    return None


def _download(address: str) -> tuple[bytes, int, Json]:
    """A game's file, its number, and its league's settings."""
    from arena_client import logins
    from arena_client.accounts import Account
    from arena_client.api import open_api

    if not (parts := _ADDRESS.fullmatch(address)):
        raise SetupError(f"{address} is not a game's address, which ends with /leagues/NAME/games/NUMBER.")
    server, league, number = parts[1], unquote(parts[2]), int(parts[3])

    async def fetch() -> tuple[bytes, int, Json]:
        # A hidden league is shown only to its members.
        users = [name for at, name in logins.saved_accounts() if at == server]
        proof = Account(server, users[0], is_server_named=False).viewer() if users else None
        async with open_api(server, proof) as api:
            details, (_, content) = await api.get("leagues", league), await api.game_file(league, number)
            return content, number, {key: details[key] for key in ("game", "clock")}

    try:
        return asyncio.run(fetch())
    except ClientError as error:
        raise SetupError(str(error)) from None


def _read(
    place: str, content: bytes, number: int, known: Json, given: Json, bots_game: _GameName
) -> FoundGames:
    try:
        read = _parse(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise SetupError(f"Cannot read a game from {place}: {str(error)[:200]}.") from None
    settings = {"clock": Timing().clock} | known | read.settings | given
    settings["game"] = settings.get("game") or bots_game()
    if not settings["game"]:
        raise SetupError(f"{place} does not name its game. Add --game NAME.")
    league = league_for(settings, {}, len(read.names))
    if (sides := league.sides) != len(read.names):
        raise SetupError(
            f"{place} is a game of {len(read.names)}, and {league.game.title} has {sides} sides."
        )
    clocks = tuple(clock if clock and "clock" not in given else league.timing.clock for clock in read.clocks)
    saved = SavedGame(number, read.names, clocks, list(read.actions), read.ending, digest=read.digest)
    referee = Referee(*league.terms)
    try:
        for event in saved.log:
            if event.action is not None and event.side is not None and not referee.may_act(event.side):
                raise ValueError(f"{event.action} is out of turn")
            referee.replay(event)
    except Exception as error:
        if read.digest is not None:
            raise SetupError(
                f"{place}: {ReplayError()} If it had settings of its own, give them with --set."
            ) from None
        why = str(error)[:200].rstrip(".") or type(error).__name__
        raise SetupError(f"{place} is not a game of {league.game.title}: {why}.") from None
    # The actions do not say who went out, and so cannot give the places.
    ending = saved.ending if saved.ending.out else referee.ending or saved.ending
    return FoundGames(league, [msgspec.structs.replace(saved, ending=ending)])


def _parse(text: str) -> ReadGame:
    """What a file says. A format that is one game's own also names the game, among the settings."""
    for name in game_names():
        try:
            rules = game_class(name)
        except Exception:  # A plug-in that does not load says why when it is chosen.
            continue
        if isinstance(rules, WithFileReader) and (read := rules.read_file(text)):
            return replace(read, settings={"game": name} | read.settings)
    if not text.lstrip().startswith("{"):
        raise ValueError("it is in no format that Arena writes")
    return read_log(text)
