import math
import random
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from arena.cli.main import arena
from arena.cli.verifying import verify_database
from arena.leagues.config import default_leagues, parse_leagues
from arena.model import SIDES, Ending, Entrant, Kind, Origin, ScheduledGame, Side
from arena.ratings import Constants, as_json
from arena.referee import Referee
from arena.service.standings.result_counter import enter_past
from arena.service.verification.games import check_games
from arena.service.verification.ratings import check_ratings
from arena.store.accounts import accounts_for
from arena.store.backups import back_up
from arena.store.batch import Batch
from arena.store.database import locate, open_beside_server, open_database
from arena.store.league_settings import read_all_settings
from arena.store.leagues import save_leagues
from arena.store.packing import pack
from arena.store.results import read_past
from bayeselo.covariance import LARGEST_EXACT
from tests.core.stored_games import add_bots, played, resigned, started, store
from tests.processes import ArenaServer

[LEAGUE] = default_leagues(games_to_list=1)
KNIGHT_RAID = "e7 b1c3 e2 pass e7 c3b5 e2 pass e7 b5d6 e2 pass e7 d6e8"
CAPTURE, ON_TIME, RESIGNED, ABORTED, NO_SHOW, RUNNING = range(1, 7)


def games():
    def after(actions):
        return played(LEAGUE, lambda _: KNIGHT_RAID.split()[:actions], random.Random(1))

    on_time, (aborted, no_show) = after(2), (Referee(LEAGUE.game, LEAGUE.timing) for _ in range(2))
    on_time.run_clock(0)
    on_time.check(math.inf)
    aborted.resign(Side.FIRST, 0)
    for side in Side:
        no_show.take(side, 0)
    no_show.declare_ready(Side.FIRST, 0)
    no_show.check(1000)
    return [after(14), on_time, resigned(after(4)), aborted, no_show, after(3)]


@pytest.fixture
def engine(database):
    with open_database(locate(Path(), database)) as engine:
        engine.bots = add_bots(engine, LEAGUE)
        store(engine, LEAGUE, engine.bots, games())
        yield engine


def execute(engine, *statements, **values):
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), values)


def problems(engine):
    return {number: problem for number, problem in check_games(engine, "rbc") if problem}


def log_with(index, **changes):
    log = games()[0].log
    log[index] = log[index]._replace(**changes)
    return pack(log)


SEATS = "UPDATE seats SET {} WHERE match_number = :game".format
SWAP = SEATS("score = 1 - score, points = 1 - points, place = 3 - place")
REPACK = "UPDATE logs SET packed = :value WHERE match_number = :game"
REASON = "UPDATE matches SET reason = :value WHERE number = :game"
TAMPERING = [
    (CAPTURE, SWAP, None, "its log ends in king_capture with a win for the first seat"),
    (ON_TIME, SWAP, None, "its log ends in time with a win for the first seat"),
    (NO_SHOW, SWAP, None, "its log ends in no_show with a win for the first seat"),
    (CAPTURE, SEATS("place = 3 - place"), None, "its scores are"),
    (CAPTURE, SEATS("points = 7"), None, "with the points 7, 7"),
    (CAPTURE, SEATS("points = NULL"), None, "stored without points"),
    (RESIGNED, SEATS('"out" = FALSE'), None, "other sides out"),
    (CAPTURE, REASON, "resignation", "its log ends in king_capture"),
    (RESIGNED, REASON, "king_capture", "its log ends in resignation"),
    (RESIGNED, REASON, "aborted", "its scores are"),
    (RUNNING, REASON, "time", "half of an ending"),
    (CAPTURE, "UPDATE seats SET score = 1 WHERE match_number = :game", None, "its scores are"),
    (ABORTED, "UPDATE seats SET score = 0.5 WHERE match_number = :game", None, "its scores are"),
    (CAPTURE, "DELETE FROM seats WHERE match_number = :game AND position = 1", None, "its log ends in"),
    (CAPTURE, REPACK, log_with(5, action="a8a1"), "event 5 of its log is an illegal action"),
    (CAPTURE, REPACK, log_with(5, side=Side.SECOND), "event 5 of its log is out of turn"),
    (CAPTURE, REPACK, pack(games()[0].log[:-1]), "its log does not lead to"),
    (CAPTURE, REPACK, pack(games()[0].log + games()[0].log[-1:]), "out of turn"),
    (CAPTURE, REPACK, pack(games()[0].log)[:-3], "cannot be read"),
    (RESIGNED, "DELETE FROM logs WHERE match_number = :game", None, "its log does not lead to"),
    (RUNNING, "UPDATE events SET action = 'z9' WHERE number = 4", None, "illegal action"),
    (RUNNING, "DELETE FROM events WHERE number = 5", None, "out of turn"),
    (CAPTURE, "UPDATE matches SET terms = '{}' WHERE number = :game", None, "cannot be read"),
]


def erase(engine, where):
    statements = [f"DELETE FROM {table} WHERE match_number {where}" for table in ("events", "logs", "seats")]
    execute(engine, *statements, f"DELETE FROM matches WHERE number {where}")


@pytest.mark.both_databases
def test_each_kind_of_tampering_is_found_in_its_game_alone(engine):
    assert list(check_games(engine, "rbc")) == [(number, None) for number in range(1, 7)]
    for game, statement, value, expected in TAMPERING:
        execute(engine, statement, game=game, value=value)
        found = problems(engine)
        assert list(found) == [game], statement
        assert expected in found[game]
        erase(engine, "> 0")
        store(engine, LEAGUE, engine.bots, games())
    erase(engine, "IN (2, 3)")
    assert problems(engine) == {2: "it is missing, and so is every one up to 3"}


@pytest.mark.both_databases
def test_totals_that_disagree_with_the_single_results_are_found(engine, database, capsys):
    assert verify_database(locate(Path(), database)) == 0
    # Totals leave out a game whose second seat is not where it should be.
    execute(engine, f"UPDATE seats SET position = 2 WHERE match_number = {RESIGNED} AND position = 1")
    assert verify_database(locate(Path(), database)) > 0
    assert "the results give games 4, but a server would load games 3" in capsys.readouterr().out


def test_estimated_bounds_are_no_difference_but_a_wrong_elo_or_rating_is(tmp_path):
    dice, batch = random.Random(1), Batch()
    with open_database(tmp_path / "db") as engine:
        save_leagues(engine, [LEAGUE])
        with engine.begin() as connection:
            accounts = accounts_for(connection, [f"p{number}" for number in range(LARGEST_EXACT + 50)])
            players = [Entrant(account, Kind.HUMAN) for account in accounts.values()]
            for number in range(1, 5 * len(players)):
                match = ScheduledGame("rbc", number, Origin.LADDER, number, tuple(dice.sample(players, 2)))
                batch.add_game(match, "rbc", {})
                batch.end_game(match, Ending("resignation", dice.choice(SIDES)), number)
            batch.execute(connection)
        book = LEAGUE.rule_set.open_book(Constants(LEAGUE.game.advantage, LEAGUE.game.drawelo))
        enter_past(read_past(engine, "rbc", number, [], in_full=False), book)
        shown = as_json(book.standings(0))
        for row, field in zip(shown["tables"][0]["rows"], ["elo", "rating"], strict=False):
            row[field] += 0.5
        with mock.patch("arena.service.verification.ratings._PAUSES_SECONDS", (0,)):
            differences = check_ratings(engine, LEAGUE, lambda: shown)
    assert len(differences) == 2
    assert all("the server publishes" in line for line in differences)


def test_the_commands_need_no_book_and_no_retired_plug_in(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.cli.admin.connection.configure_logging", lambda level: None)
    book = tmp_path / "book.pgn"
    book.write_text("1. e4 e5 *")
    with open_database(locate(tmp_path, None)) as engine:
        save_leagues(engine, parse_leagues({"leagues": {"old": {"game": "chess", "book": str(book)}}}))
        book.unlink()
    assert verify_database(locate(tmp_path, None)) == 0
    with open_database(locate(tmp_path, None)) as engine:
        save_leagues(engine, [replace(LEAGUE, config={"rules": "uninstalled"})])
    paused = CliRunner().invoke(arena, ["admin", "pause", "--league", "old", "--data", str(tmp_path)])
    assert paused.exit_code == 0, paused.exception
    with open_database(locate(tmp_path, None)) as engine, engine.connect() as connection:
        assert read_all_settings(connection)["old"].config["book"] == str(book)


def test_games_that_end_meanwhile_are_no_difference(engine):
    def published():
        """A server that has heard of only one of two new results."""
        store(engine, LEAGUE, engine.bots, [resigned(started(LEAGUE))] * 2, first=7)
        book = LEAGUE.rule_set.open_book(Constants(LEAGUE.game.advantage, LEAGUE.game.drawelo))
        for result in read_past(engine, "rbc", 7, [], in_full=True).results:
            book.add(result)
        return as_json(book.standings(0))

    assert check_ratings(engine, LEAGUE, published) == []


@pytest.mark.both_databases
def test_the_commands_beside_a_running_server(database, tmp_path, monkeypatch):
    def invoke(*arguments):
        return CliRunner().invoke(arena, list(map(str, arguments)))

    location = locate(Path(), database)
    with open_database(tmp_path / "first") as engine:
        store(engine, LEAGUE, add_bots(engine, LEAGUE), games())
    back_up(tmp_path / "first", tmp_path / "old")
    assert "games 6" in invoke("restore", tmp_path / "old", "--database", database).output
    with ArenaServer(tmp_path, "[leagues.rbc]\ngames_to_list = 1", database) as server:
        assert "games 6" in invoke("backup", tmp_path / "new", "--database", database).output
        assert "server is using" in str(invoke("restore", tmp_path / "new", "--database", database).exception)
        clean = invoke("verify", "--database", database)
        assert clean.exit_code == 0, clean.output
        assert f"published at {server.url}" in clean.output

        # No log shows who resigned, so only the server's memory can give this away.
        with open_beside_server(location) as engine:
            execute(engine, SWAP, game=RESIGNED)
        monkeypatch.setattr("arena.service.verification.ratings._PAUSES_SECONDS", (0, 0))
        tampered = invoke("verify", "--database", database)
        assert (tampered.exit_code, "but the server publishes rating" in tampered.output) == (1, True)
