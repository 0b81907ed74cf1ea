"""Downloads that are carried on with `after`, and the files of voided games."""

import csv
import html
import io
import json
import re
import tarfile
from functools import partial

import chess.pgn
import pytest
import trio
from reconchess import GameHistory

from arena.games.record import Record, write_file
from arena.model import Account, Ending, Entrant, Kind, Origin, ScheduledGame, Side
from arena_client import download as client_download
from bayeselo.cli import main as bayeselo
from tests.client.commands import run
from tests.server.clients import lose
from tests.server.stored_results import report, void

API = "/api/v1/leagues/rbc"
CHESS = pytest.mark.league(game="chess")


def in_archive(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return [re.search(r"\d+", name)[0] for name in archive.getnames()]


READERS = {
    "results.json": lambda content: [game["number"] for game in json.loads(content)["games"]],
    "results.csv": lambda content: [row["number"] for row in csv.DictReader(io.StringIO(content.decode()))],
    "games.pgn": lambda content: re.findall(rb'\[Round "(\d+)"', content),
    "games.tar.gz": in_archive,
}


async def numbers(arena, query="", file="results.json"):
    response = await arena.anyone.raw("GET", f"{API}/{file}?{query}")
    assert response.status_code == 200
    return list(map(int, READERS[file](response.content)))


async def start(sender, opponent):
    await sender.send("challenge", opponent=opponent.caller.name)
    return (await sender.next("start"))["game"]


async def resign(socket, game):
    await socket.send("resign", game=game)
    await socket.next("end", game=game)


async def play(sender, opponent):
    game = await start(sender, opponent)
    await opponent.join()
    await resign(sender, game)


async def second_of_three_is_running(arena):
    """It is cy's challenge, which di has yet to take up. The others were between ada and bo."""
    ada, bo, cy, di = [await arena.socket(name) for name in ("ada", "bo", "cy", "di")]
    await play(ada, bo)
    await start(cy, di)
    await play(ada, bo)
    return cy, di


@CHESS
async def test_carrying_on_from_the_last_number_gives_every_game_once(arena):
    cy, di = await second_of_three_is_running(arena)
    await di.join()
    received = {file: await numbers(arena, file=file) for file in READERS}
    await resign(cy, 2)
    for file, first in received.items():
        assert first + await numbers(arena, f"after={first[-1]}", file) == [1, 2, 3], file


async def test_a_players_download_waits_for_no_one_else_and_betrays_no_opponent(arena):
    _, di = await second_of_three_is_running(arena)
    for name in ("ada", "di"):
        response = await arena.anyone.raw("GET", f"{API}/results.json?player={name}")
        assert response.headers["Resume-After"] == "1"
    await di.join()
    assert await numbers(arena, "player=ADA") == [1, 3]
    assert (await arena.anyone.raw("GET", f"{API}/results.json?player=DI")).headers["Resume-After"] == "1"


async def test_a_pages_link_gives_all_that_has_ended_and_says_where_to_carry_on(arena):
    cy, di = await second_of_three_is_running(arena)
    page = (await arena.anyone.raw("GET", "/leagues/rbc/games")).text
    link = html.unescape(re.search(r'href="([^"]*results\.json[^"]*)"', page)[1])
    response = await arena.anyone.raw("GET", link)
    assert READERS["results.json"](response.content) == [1, 3]
    await di.join()
    await resign(cy, 2)
    assert await numbers(arena, f"all=true&after={response.headers['Resume-After']}") == [2, 3]


async def two_ranked_games(arena):
    sockets = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    for _ in range(2):
        await lose(*sockets)


async def test_a_voided_rbc_game_says_so_and_loads_in_reconchess(arena, tmp_path):
    await two_ranked_games(arena)
    await void(arena, 2)
    stands, voided = [await arena.anyone.raw("GET", f"{API}/games/{number}/file") for number in (1, 2)]
    assert "state" not in stands.json()
    assert voided.json()["state"] == "voided"
    assert "rbc-2-void.json" in voided.headers["Content-Disposition"]
    (tmp_path / "game.json").write_bytes(voided.content)
    history = GameHistory.from_file(tmp_path / "game.json")
    assert (history.get_winner_color(), history.get_win_reason()) == (None, None)


@CHESS
async def test_a_folder_of_downloads_follows_a_void(arena, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(client_download, "PAGE_SIZE", 1)
    folder = tmp_path / "games"
    download = partial(trio.to_thread.run_sync, run, "download", arena.url, "ada", folder)
    await two_ranked_games(arena)
    await report(arena, {"ada": 1, "cy": 0})  # It has no file.
    assert "Downloaded 2 games" in (await download()).output
    _, second = sorted(folder.iterdir())
    second.write_text(annotated := second.read_text() + "{mine}")
    await void(arena, 2)
    assert "Game 2 of rbc has been voided" in (await download()).output
    assert "Downloaded 0 games" in (await download()).output
    assert (folder / f"{second.name}.before-void").read_text() == annotated
    stands, voided = sorted(folder.glob("*.pgn"))
    game = chess.pgn.read_game(io.StringIO(voided.read_text()))
    assert (game.errors, game.headers["Result"], game.headers["State"]) == ([], "*", "voided")
    capsys.readouterr()
    assert bayeselo([str(stands), str(voided), "--format", "json"]) == 0
    assert [player["games"] for player in json.loads(capsys.readouterr().out)["players"]] == [1, 1]


class WithNoFormat:
    title, side_names = "Nim", ("first", "second")


class IgnoringVoids(WithNoFormat):
    file_suffix = ".txt"

    def write_file(self, record):
        return f"{record.ending.winner} won"


@pytest.mark.parametrize("game", [WithNoFormat(), IgnoringVoids()])
def test_a_plug_ins_voided_game_says_so(game):
    entrants = (Entrant(Account(1, "ada"), Kind.BOT), Entrant(Account(2, "bo"), Kind.BOT))
    ending = Ending("resignation", Side.FIRST)
    name, text = write_file(
        game, Record(ScheduledGame("nim", 7, Origin.LADDER, 0, entrants), "none", [], ending, is_void=True)
    )
    assert name == "nim-7-void.json"
    assert json.loads(text).items() >= {"state": "voided", "winner": None, "reason": "void"}.items()
