"""Leagues that rate points, and released ones whose game now would."""

import re

import msgspec
import pytest
import trio
from sqlalchemy import text

from arena.results_file.reader import parse_results
from arena.service.verification.games import check_games
from arena.service.verification.ratings import check_ratings
from arena_client import wording
from tests.games.tiny import install_tiny_games
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Browser, join_together, lose
from tests.server.harness import eventually
from tests.server.members_kit import API, PATIENT, serving
from tests.server.stored_results import service_of, text_of

POKER = {"game": "openspiel:kuhn_poker", **PATIENT}


@pytest.fixture(autouse=True)
def _games(tmp_path, monkeypatch):
    pytest.importorskip("pyspiel")
    install_tiny_games(tmp_path, monkeypatch)


async def bet_against_a_leaver(ada, bo):
    """The referee passes for the one who resigns, so the bet wins a chip."""
    game = (await join_together(ada, bo))[0]["game"]
    await bo.send("resign", game=game)
    await bo.next("end", game=game)
    await ada.act(game, "Bet")
    await ada.next("end", game=game)


async def test_a_poker_league_shows_means_everywhere_and_never_an_elo(database, nursery):
    async with serving(database, nursery, rbc=POKER) as arena:
        boss = await make_admin(arena)
        ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
        for _ in range(4):
            await bet_against_a_leaver(ada, bo)
        table = await arena.table_after(4)
        assert [(row["name"], row["mean"]) for row in table["rows"]] == [("ada", 1), ("bo", -1)]
        assert re.fullmatch(
            r"Rating 0\.\d+ \(mean 1\.0+ ± \d\.\d+\) after 4 games, rank 1\.",
            wording.rating(await ada.caller.status()),
        )
        await boss.post(LEAGUE + "freeze", {"at": "now"})
        await arena.restart(downtime=10)
        assert [row["rating"] for row in (await arena.table_after(4))["rows"]] == [
            row["rating"] for row in table["rows"]
        ]

        first, second, *_ = await exported(boss)
        assert [(row["prize_rank"], float(row["mean"])) for row in (first, second)] == [("1", 1), ("2", -1)]
        assert float(first["mean_low"]) < 1 - table["rows"][0]["bound"], "widened, for 4 games of 9"
        assert not [column for column in first if "elo" in column]
        assert (await boss.get(API + "/frozen"))["tables"][0]["rows"][0]["mean"] == 1
        for page in "", "/rules", "/frozen", "/bots/ada":
            shown = await text_of(arena, "/leagues/rbc" + page)
            assert "mean" in shown.lower(), page
            assert "Elo" not in shown, page

        [preview] = (await boss.get(LEAGUE + "void-player?username=bo"))["standings"]
        assert preview["decimals"] > 0
        assert [row["after"] for row in preview["rows"]] == [None, None]

        published, league = await boss.get(API + "/standings"), service_of(arena).league
        assert await trio.to_thread.run_sync(check_ratings, arena.engine, league, lambda: published) == []
        published["tables"][0]["rows"][0]["mean"] += 0.01
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("arena.service.verification.ratings._PAUSES_SECONDS", (0,))
            [difference] = await trio.to_thread.run_sync(
                check_ratings, arena.engine, league, lambda: published
            )
        assert "the results give mean 1.0, but the server publishes mean 1.01" in difference


@pytest.mark.parametrize("source", ["file", "admin"])
async def test_a_released_poker_league_stays_on_bayeselo_until_it_is_switched(database, nursery, source):
    async with serving(database, nursery, rbc=POKER | {"rules": "bayeselo"}) as arena:
        boss = await make_admin(arena)
        ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
        for _ in range(2):
            await lose(bo, ada)
        ratings = [row["elo"] for row in (await arena.table_after(2))["rows"]]
        await boss.post(LEAGUE + "freeze", {"at": "now"})
        frozen = await exported(boss)
        with arena.engine.begin() as connection:
            connection.execute(text("UPDATE seats SET points = NULL, place = NULL"))
            connection.execute(text("UPDATE leagues SET config = json_remove(config, '$.rules')"))
            connection.execute(text("UPDATE leagues SET source = :source"), {"source": source})
            connection.execute(text("UPDATE cut_offs SET snapshot = json_remove(snapshot, '$.config.rules')"))
        arena.leagues = {"rbc": POKER} if source == "file" else {"other": {}}
        await arena.restart()
        if source == "admin":
            await boss.post(LEAGUE + "settings", {"settings": {"rush_games": 8}})
        assert [row["elo"] for row in (await arena.table_after(2))["rows"]] == pytest.approx(
            ratings, abs=0.05
        )
        assert await exported(boss) == frozen

        if source == "admin":
            await boss.post(LEAGUE + "settings", {"settings": {"rules": "average"}})
        else:
            arena.leagues = {"rbc": POKER | {"rules": "average"}}
            await arena.restart()

        async def is_switched():
            return "Left out for having no points: 2 games." in await text_of(arena, "/leagues/rbc")

        await eventually(is_switched)
        assert (await arena.table())["rows"] == []
        assert await exported(boss) == frozen


async def test_a_game_that_was_cut_short_has_no_points_to_rate(database, nursery):
    async with serving(database, nursery, rbc=POKER | {"rules": "bayeselo"}) as arena:
        ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
        await lose(bo, ada)
        await arena.table_after(1)
        arena.leagues = {"rbc": POKER | {"rules": "average"}}
        await arena.restart()
        assert "Left out for having no points: 1 game." in await text_of(arena, "/leagues/rbc")
        assert next(check_games(arena.engine, "rbc")).problem is None


async def test_an_admins_new_league_takes_its_games_rules_and_number_of_players(arena):
    boss = await make_admin(arena)
    browser = await arena.browser("boss")
    await browser.submit("/admin/leagues/new", {"game": "high_card", "rules": "", "name": "cards"})
    await boss.post(ADMIN + "leagues", {"name": "copy", "copy_of": "cards"})
    await boss.post(ADMIN + "leagues", {"name": "bids", "settings": {"game": "sealed_bids", "players": "5"}})
    await boss.post(ADMIN + "leagues", {"name": "chess", "settings": {"game": "chess", "players": "2"}})
    await boss.post("/api/v1/leagues/chess/admin/settings", {"settings": {"players": "3"}}, 400)
    await boss.post("/api/v1/leagues/bids/admin/settings", {"settings": {"players": 1}}, 400)
    await arena.restart()
    made = {name: (league.rules, league.sides) for name, league in arena.node.leagues.items()}
    assert made == {
        "rbc": ("bayeselo", 2),
        "cards": ("average", 3),
        "copy": ("average", 3),
        "bids": ("bayeselo", 5),
        "chess": ("bayeselo", 2),
    }
    assert "A game has 5 players" in (await Browser(arena).visit("/leagues/bids/rules")).text


async def test_an_export_of_solo_games_is_imported_with_its_points(database, nursery):
    async with serving(database, nursery, rbc={"game": "solo", **PATIENT}) as arena:
        boss = await make_admin(arena)
        file = b"played_at,player1,points1\n2026-01-01,ada,10\n2026-01-02,ada,30\n2026-01-02,bo,5\n"
        for added in 3, 0:
            rows = msgspec.to_builtins(parse_results(file, wants_points=lambda: True).rows)
            assert (await boss.post(API + "/import", {"rows": rows, "reason": "Last term"}))["added"] == added
        await arena.restart()
        table = await arena.table_after(3)
        assert {row["name"]: row["mean"] for row in table["rows"]} == pytest.approx({"ada": 20, "bo": 5})
        assert [each.problem for each in check_games(arena.engine, "rbc")] == [None] * 3
        export = (await boss.raw("GET", API + "/results.csv")).content
        assert msgspec.to_builtins(parse_results(export, wants_points=lambda: True).rows) == rows
