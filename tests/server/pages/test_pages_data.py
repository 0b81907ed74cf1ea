"""Standings, results and games as files."""

import csv
import io
import json
import tarfile

import chess.pgn
import pytest
import requests
from click.testing import CliRunner
from reconchess import GameHistory

from arena.cli.main import arena as arena_command
from arena.ratings import State
from arena.web.api import downloads
from tests.server.clients import lose
from tests.server.play.test_other_games import next_game
from tests.server.stored_results import keep_league, rated, report, void

API = "/api/v1/leagues/rbc"


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(downloads, "_RESULTS_PER_STEP", 2)
    monkeypatch.setattr(downloads, "_FILES_PER_STEP", 1)


async def download(arena, path):
    response = await arena.anyone.raw("GET", API + path)
    assert response.status_code == 200
    assert response.headers["Content-Disposition"].startswith("attachment")
    return response


async def three_games_one_voided_and_one_running(arena, name):
    sockets = [await arena.socket(each, ranked=True) for each in (name, "bo")]
    for _ in range(3):
        await lose(*sockets)
    for socket in sockets:
        await socket.join()
    await void(arena, 2)


async def test_an_archive_has_a_file_for_each_game_that_stands(arena, tmp_path):
    assert (await download(arena, "/results.json")).json() == {"games": []}
    await three_games_one_voided_and_one_running(arena, "ada")
    with tarfile.open(fileobj=io.BytesIO((await download(arena, "/games.tar.gz")).content)) as archive:
        assert archive.getnames() == ["rbc-1.json", "rbc-3.json"]
        content = archive.extractfile("rbc-3.json").read()
    assert content == (await download(arena, "/games/3/file")).content
    (tmp_path / "game.json").write_bytes(content)
    history = GameHistory.from_file(tmp_path / "game.json")
    assert {history.get_white_player_name(), history.get_black_player_name()} == {"ada", "bo"}
    games = (await download(arena, "/results.json")).json()["games"]
    assert [game["state"] for game in games] == ["confirmed", "voided", "confirmed"]
    assert games[::-1] == (await arena.anyone.get(f"{API}/games"))["games"]
    assert (await download(arena, "/results.json?after=2&player=ADA")).json()["games"] == games[2:]
    assert "games.tar.gz" in (await arena.anyone.get(f"{API}/games.pgn", 404))["message"]
    assert "after" in (await arena.anyone.get(f"{API}/results.csv?after=x", 400))["message"]


@pytest.mark.league(game="chess")
async def test_games_that_no_longer_replay_are_warnings_that_readers_of_pgn_skip(arena, monkeypatch):
    *sockets, game = await next_game(
        [await arena.socket(name, ranked=True) for name in ("ada", "bo")], "white"
    )
    for number, move in enumerate(["f2f3", "e7e5", "g2g4", "d8h4"]):
        await sockets[number % 2].act(game, move)
    await arena.wait(0)
    monkeypatch.setattr("arena.games.chess.state.fen_of", lambda _: "another position")
    text = (await download(arena, "/games.pgn")).text
    logs = [json.loads(line.removeprefix("% ")) for line in text.splitlines() if line.startswith("% ")]
    assert ["rules no longer give" in log["warning"] for log in logs] == [True]
    assert chess.pgn.read_game(io.StringIO(text)) is None


@pytest.mark.league(game="chess")
async def test_games_join_into_one_pgn(arena):
    await three_games_one_voided_and_one_running(arena, "Zoë")
    text = io.StringIO((await download(arena, "/games.pgn")).text)
    games = [game.headers for game in iter(lambda: chess.pgn.read_game(text), None)]
    assert [game["Round"] for game in games] == ["1", "3"]
    assert {games[0]["White"], games[0]["Black"]} == {"Zoë", "bo"}


async def test_a_download_that_fails_midway_does_not_look_complete(arena, monkeypatch):
    await three_games_one_voided_and_one_running(arena, "ada")
    monkeypatch.setattr(downloads.Downloads, "read_file", lambda service, game: 1 / 0)
    with pytest.raises((requests.exceptions.ChunkedEncodingError, requests.ConnectionError)):
        await download(arena, "/games.tar.gz")


async def test_exported_results_rate_to_the_exported_standings(arena, tmp_path):
    await keep_league(arena, rules="heroes")
    for winner, loser in [("ada", "bo, Jr")] * 4 + [("bo, Jr", "ada")]:
        await report(arena, {winner: 1, loser: 0}, faction="Haven")
    await report(arena, {"ada": 0, "bo, Jr": 1}, state=State.AWAITING)
    await report(arena, {"ada": 0, "bo, Jr": 1}, state=State.VOIDED)
    await rated(arena)
    (tmp_path / "results.csv").write_bytes((await download(arena, "/results.csv")).content)
    command = ["standings", str(tmp_path / "results.csv"), "--rules", "heroes", "--as-of", "2027-02-01"]
    offline = CliRunner().invoke(arena_command, [*command, "--format", "csv"])
    served = (await download(arena, "/standings.csv")).text.splitlines()
    assert len(served) == 3
    assert offline.stdout.splitlines() == served, offline.stderr


async def test_a_spreadsheet_gets_names_as_text_and_teams_as_sides(arena):
    await keep_league(arena, rules="heroes")
    await report(arena, {"bo": 0, "=1+1": 1, "cy": 0, "di": 1})
    [row] = csv.DictReader(io.StringIO((await download(arena, "/results.csv")).text))
    assert (row["player1"], row["player2"], row["result"], row["players"]) == (
        "'=1+1; di",
        "bo; cy",
        "1-0",
        "4",
    )
    [game] = (await arena.anyone.get(f"{API}/games"))["games"]
    assert [(seat["side"], seat["score"]) for seat in game["seats"]] == [(None, 0), (None, 1)] * 2
