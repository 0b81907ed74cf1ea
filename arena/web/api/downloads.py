"""The operations that download all of a league's results or games, which are sent as they are read."""

import csv
import io
import tarfile
import zlib
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from typing import Annotated, NamedTuple

import msgspec
from aiohttp import web

from arena.leagues.league import League
from arena.model import SIDES, Kind, Refusal
from arena.model.times import as_iso
from arena.ratings import Finish, Seat, Source, State
from arena.service.games import Finished, GameFilter
from arena.service.games.downloads import DownloadPacer, Downloads
from arena.service.hosting.submissions import Submissions
from arena.service.tournaments.exports import TournamentExports
from arena.web.api.games import FinishedGame, GameList, PlayerQuery
from arena.web.http.attachments import send_file
from arena.web.http.bridge import wait_for
from arena.web.http.rendering import has_one_file
from arena.web.http.requests import Number
from arena.web.http.routes import LEAGUE_API, Csv, MediaType, PlainText, Routes
from bayeselo.formulas import spreadsheet_text

routes = Routes("leagues")

_RESULTS_PER_STEP = 250
_FILES_PER_STEP = 4
_GZIP = 16 + zlib.MAX_WBITS
_COLUMNS = (
    "number,played_at,player1,player2,result,bot1,bot2,version1,version2,faction1,faction2,"
    "category,tournament,game,genre,official,practice,replay,ending,players,reason,source,state"
)
_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
# A results file has no column for the state, and must not count what the league does not.
_ENDINGS = {
    State.AWAITING: "disputed",
    State.DISPUTED: "disputed",
    State.VOIDED: "void",
    State.WITHDRAWN: "void",
}


class DownloadQuery(PlayerQuery):
    after: Number = 0
    all: bool = False
    """Go on past a running game, though `after` the last one sent would then skip it."""
    tournament: str | None = None
    """Only the games that count in that tournament, and all of them so far."""


class _Format(NamedTuple):
    """How games are written to one kind of file."""

    name: str
    content_type: str
    games_per_step: int
    write: Callable[[list[Finished]], bytes]
    head: bytes = b""
    tail: Callable[[], bytes] = bytes


class Sender(NamedTuple):
    """Sends a league's games in answer to one request."""

    request: web.Request
    league: League
    downloads: Downloads
    pacer: DownloadPacer
    tournaments: TournamentExports

    async def send(self, query: DownloadQuery, form: _Format) -> web.StreamResponse:
        """Send the games up to the first that is running, so that `after` can carry on from there."""
        request, league, downloads, pacer, tournaments = self
        read = downloads.read_games if query.tournament is None else tournaments.game_reader(query.tournament)
        extent = await wait_for(request, downloads.extent, query.player, query.after)
        before = (extent.newest if query.all or query.tournament else extent.complete) + 1

        def step(after: int) -> tuple[int | None, bytes]:
            wanted = GameFilter(query.player, query.kind, query.version, before, after)
            games = read(wanted, form.games_per_step)
            return (games[-1].result.number, form.write(games)) if games else (None, form.tail())

        async def pieces() -> AsyncIterator[bytes]:
            after: int | None = query.after
            piece = form.head
            while after is not None:
                yield piece
                after, piece = await pacer.run(partial(step, after))
            await downloads.check_whole(extent)
            yield piece

        headers = {"Content-Type": form.content_type, "Resume-After": str(max(extent.complete, query.after))}
        name = "-".join(filter(None, [league.name, query.tournament, form.name]))
        return await send_file(request, name, pieces(), headers)


@routes.get(LEAGUE_API + "/results.csv", streams=True, needs_past=False)
async def download_results_csv(sender: Sender, query: DownloadQuery, submissions: Submissions) -> Csv:
    """All results, oldest first."""
    tournament_of = sender.tournaments.namer()
    with_code = SIDES if submissions.is_used else ()
    head = _COLUMNS + "".join(f",code{side + 1}" for side in with_code) + "\r\n"

    def write(games: list[Finished]) -> bytes:
        text = io.StringIO()
        for game in games:
            # A tournament's games count in its own file. Among the ladder's they must not.
            is_rated = game.origin.is_rated or query.tournament is not None
            row = _csv_row(game, tournament_of(game.result.number), is_rated=is_rated)
            csv.writer(text).writerow([*row, *(game.code.get(side, "") for side in with_code)])
        return text.getvalue().encode()

    form = _Format("results.csv", "text/csv; charset=utf-8", _RESULTS_PER_STEP, write, head.encode())
    return await sender.send(query, form)


@routes.get(LEAGUE_API + "/results.json", streams=True, needs_past=False)
async def download_results(sender: Sender, query: DownloadQuery) -> Annotated[web.StreamResponse, GameList]:
    """All results, oldest first."""
    game, separator = sender.league.game, b"\n"

    def write(games: list[Finished]) -> bytes:
        nonlocal separator
        before, separator = separator, b",\n"
        return before + separator.join(msgspec.json.encode(FinishedGame.of(each, game)) for each in games)

    form = _Format(
        "results.json", "application/json", _RESULTS_PER_STEP, write, b'{"games": [', lambda: b"\n]}\n"
    )
    return await sender.send(query, form)


@routes.get(LEAGUE_API + "/games.pgn", streams=True, needs_past=False)
async def download_pgn(sender: Sender, query: DownloadQuery) -> PlainText:
    """All games, where their format is PGN, oldest first."""
    if not has_one_file(sender.league.game):
        raise Refusal("not_found", "This league's games have another format. Download games.tar.gz.")

    def write(games: list[Finished]) -> bytes:
        files = map(sender.downloads.read_file, filter(_has_file, games))
        # A game that does not replay comes as one line of JSON, which readers of PGN skip after a %.
        return "".join(text if name.endswith(".pgn") else f"% {text}\n\n" for name, text in files).encode()

    form = _Format("games.pgn", "text/plain; charset=utf-8", _FILES_PER_STEP, write)
    return await sender.send(query, form)


@routes.get(LEAGUE_API + "/games.tar.gz", streams=True, needs_past=False)
async def download_games(
    sender: Sender, query: DownloadQuery
) -> Annotated[web.StreamResponse, MediaType("application/gzip")]:
    """All games, a file each, oldest first."""
    # Not a zip, which ends with a list of all its files that would have to be kept meanwhile.
    packer = zlib.compressobj(wbits=_GZIP)

    def write(games: list[Finished]) -> bytes:
        members = (_tar_member(sender.downloads, game) for game in games if _has_file(game))
        return packer.compress(b"".join(members))

    def finish() -> bytes:
        return packer.compress(bytes(tarfile.RECORDSIZE)) + packer.flush()

    form = _Format("games.tar.gz", "application/gzip", _FILES_PER_STEP, write, tail=finish)
    return await sender.send(query, form)


def _has_file(game: Finished) -> bool:
    return game.result.source is Source.REFEREED and game.result.state is State.CONFIRMED


def _tar_member(downloads: Downloads, game: Finished) -> bytes:
    file = downloads.read_file(game)
    content, header = file.text.encode(), tarfile.TarInfo(file.name)
    header.size, header.mtime = len(content), int(game.result.played_at)
    return header.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE)


def _csv_row(game: Finished, tournament: str, *, is_rated: bool) -> list[object]:
    result, details = game.result, game.result.details
    sides = [[seat] for seat in result.seats]
    if len(sides) > 2:
        best = max(seat.score for seat in result.seats)
        sides = [[seat for seat in result.seats if (seat.score == best) is won] for won in (True, False)]

    def each_side(text: Callable[[Seat], object]) -> Iterable[str]:
        return ("; ".join(str(text(seat)) for seat in side) for side in sides)

    cells = [
        str(result.number),
        as_iso(result.played_at),
        *each_side(lambda seat: seat.entrant.account.name),
        _RESULTS[sides[0][0].score],
        *each_side(lambda seat: _yes_or_no(seat.entrant.kind is Kind.BOT)),
        *each_side(lambda seat: seat.entrant.version or ""),
        *each_side(lambda seat: seat.faction),
        *(details.category, tournament or details.tournament, details.game, details.genre),
        _yes_or_no(details.official),
        _yes_or_no(details.practice or not is_rated),
        "yes" if details.has_replay or result.source is Source.REFEREED else "",
        _ENDINGS.get(result.state, "" if details.finish is Finish.PLAYED else details.finish),
        *(str(len(result.seats)), game.reason, result.source, result.state),
    ]
    return [spreadsheet_text(cell) for cell in cells]


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"
