"""Lists, records and downloads of games that have one side, or more than two, or that go by points."""

import csv
import io
import re

import msgspec
import pytest

from arena.model import Ending
from arena.model.wording import lineup_text, points_text, verdict_text
from arena.results_file.reader import parse_results
from arena.store.backups import back_up, restore
from tests.games.tiny import install_tiny_games
from tests.server.admin_kit import make_admin
from tests.server.clients import join_together
from tests.server.members_kit import serving
from tests.server.ranked_games import bids, finish
from tests.server.stored_results import text_of, void

API = "/api/v1/leagues/rbc"
NAMES = ["ada", "bo", "cy", "di"]


@pytest.fixture(autouse=True)
def _tiny_games(tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)


async def three_games(arena):
    await finish(arena, "rbc", {"ada": 3, "bo": 9, "cy": 5, "di": -1.5})
    await finish(arena, "rbc", {"di": 0, "ada": 7, "bo": 7, "cy": 2})
    out = {"ada": "crash", "cy": "time"}
    await finish(arena, "rbc", {"cy": 1, "di": 4, "ada": 8, "bo": 2}, out, reason="time")


async def numbers_of(arena, player, outcome):
    text = await text_of(arena, f"/leagues/rbc/games?player={player}&outcome={outcome}")
    return [int(word[1:]) for word in text.split() if word.startswith("#")]


@pytest.mark.both_databases
@pytest.mark.parametrize("rules", ["bayeselo", "average"])
async def test_four_sides_are_told_in_places_and_points(database, nursery, rules):
    async with serving(database, nursery, rbc=bids(4, rules)) as arena:
        await three_games(arena)
        for _ in range(2):
            page = await text_of(arena, "/leagues/rbc/bots/ada")
            assert "Played First Score Mean points All 3 1 50% 6 As bidder0 1 0 33% 3" in page
            assert "1st 1 2nd 0 3rd 2 4th 0 The mean place is 2.33" in page
            assert "Time 0 Crash 1" in page
            assert "bo v1 0 1 2 17%" in page
            assert "3rd 1st di v1 4 2nd bo v1 2 3rd ada v1 8 out 4th cy v1 1 out" in page
            assert not {"opponent", "drew", "Drawn", "vs"} & set(page.split())
            page = await text_of(arena, "/leagues/rbc/versus?a=bo&b=ada")
            assert "above the other 2 – 0 mean points 6 : 6 ranked games together 3" in page
            assert "#2" in page
            await arena.restart()
        assert "83% 3/40" in await text_of(arena, "/leagues/rbc/crosstable")
        assert "bo won" not in (page := await text_of(arena, "/leagues/rbc/results/3"))
        assert "ada bot 3rd · 8 points · out: crash" in page
        for player, outcome, numbers in [
            ("bo", "won", [1]),
            ("bo", "drawn", [2]),
            ("bo", "lost", [3]),
            ("bo", "time", []),
            ("bo", "beaten", [3]),
            ("ada", "crash", [3]),
            ("ada", "beaten", [1]),
            ("cy", "time", [3]),
        ]:
            assert await numbers_of(arena, player, outcome) == numbers, (player, outcome)
        await void(arena, 3)
        page = await text_of(arena, "/leagues/rbc/bots/ada")
        assert "All 2 1 58% 5" in page
        assert "Forfeits" not in page


async def test_a_pair_that_is_always_level_has_all_its_games_listed(database, nursery, monkeypatch):
    monkeypatch.setattr("arena.store.games._FEW_GAMES", 0)
    async with serving(database, nursery, rbc=bids(3)) as arena:
        await finish(arena, "rbc", {"ada": 1, "bo": 1, "cy": 0})
        assert "1st ada v1 1 1st bo v1 1" in await text_of(arena, "/leagues/rbc/versus?a=ada&b=bo")


async def test_a_running_game_names_all_its_players_and_counts_a_step_as_a_turn(database, nursery):
    async with serving(database, nursery, rbc=bids(3) | {"rush_games": 1}) as arena:
        sockets = [await arena.socket(name, ranked=True) for name in NAMES[:3]]
        await join_together(*sockets)
        for turn in (1, 2):
            for socket in sockets:
                await socket.next("turn")
            page = await text_of(arena, "/leagues/rbc/games")
            assert re.search(rf"Playing now (\w+ v1 · ){{2}}\w+ v1 turn {turn} #1", page)
            for socket in sockets:
                await socket.send("act", game=1, number=turn - 1, action="1")


async def test_a_solo_game_has_points_and_no_winner(database, nursery):
    async with serving(database, nursery, rbc=bids(1, "average")) as arena:
        await finish(arena, "rbc", {"ada": 2048})
        await finish(arena, "rbc", {"ada": 0}, {"ada": "time"}, reason="time")
        page = await text_of(arena, "/leagues/rbc/bots/ada")
        assert "Played Mean points All 2 1,024" in page
        assert "ada v1 2,048 points" in page
        assert not {"won", "lost", "1st", "opponent", "Elo"} & set(page.split())
        assert await numbers_of(arena, "ada", "time") == [2]
        assert "alone" in await text_of(arena, "/leagues/rbc/crosstable")


async def test_two_sides_show_points_where_those_are_rated(database, nursery):
    async with serving(database, nursery, rbc=bids(2, "average")) as arena:
        await finish(arena, "rbc", {"ada": 30, "bo": -30})
        await finish(arena, "rbc", {"bo": 2, "ada": -2}, {"ada": "crash"})
        for _ in range(2):
            page = await text_of(arena, "/leagues/rbc/bots/ada")
            assert "Won Drawn Lost Score Mean points All 1 0 1 50% 14" in page
            assert "Beaten 0 Time 0 Crash 1" in page
            assert "won ada v1 30 : -30 bo v1" in page
            await arena.restart()


async def test_the_data_has_places_and_points_and_outlives_a_backup(database, nursery, tmp_path):
    async with serving(database, nursery, rbc=bids(4)) as arena:
        await three_games(arena)
        games = (await arena.anyone.get(API + "/games"))["games"]
        text = (await arena.anyone.raw("GET", API + "/results.csv")).text
        preview = await (await make_admin(arena, "boss")).get(API + "/admin/void-player?username=ada")
        back_up(arena.path, tmp_path / "backup")
    assert [(each["place"], each["points"], each.get("out")) for each in games[0]["seats"]] == [
        *((4, 1, "time"), (1, 4, None), (3, 8, "crash"), (2, 2, None))
    ]
    assert preview["opponents"][0] == {"username": "bo", "wins": 0, "draws": 1, "losses": 2}
    assert preview["has_places"]
    first, _, last = csv.DictReader(io.StringIO(text))
    assert [first[name] for name in ("player4", "place4", "points4", "result")] == ["di", "4", "-1.5", ""]
    assert [last[f"out{number}"] for number in (1, 2, 3, 4)] == ["time", "", "crash", ""]
    restore(tmp_path / "backup", copy := tmp_path / "copy.sqlite3")
    async with serving(f"sqlite:///{copy}", nursery, rbc=bids(4)) as arena:
        assert (await arena.anyone.get(API + "/games"))["games"] == games


async def test_an_export_is_imported_elsewhere_with_its_places(database, nursery):
    async with serving(database, nursery, rbc=bids(4), club={"game": "none"}) as arena:
        boss, club = await make_admin(arena, "boss"), "/api/v1/leagues/club"
        await three_games(arena)
        text = (await arena.anyone.raw("GET", API + "/results.csv")).text
        file = parse_results(text.replace(",yes,,4,time", ",yes,disputed,4,time").encode())
        await boss.post(club + "/import", {"reason": "Past", "rows": msgspec.to_builtins(file.rows)})
        settlement = {"reason": "Seen", "result": 3}
        await boss.post(club + "/settle", settlement | {"games": [{"winners": ["bo"]}]}, 400)
        assert "the places stand" in (await boss.post(club + "/settle", settlement))["subject"]
        assert "Played First Score All 3 1 50%" in await text_of(arena, "/leagues/club/bots/ada")
        again = (await arena.anyone.raw("GET", club + "/results.csv")).text

    def places(text):
        rows = csv.DictReader(io.StringIO(text))
        return [{row[f"player{number}"]: row[f"place{number}"] for number in "1234"} for row in rows]

    assert places(again) == places(text)


@pytest.mark.parametrize(
    ("points", "text"),
    [
        ([128], "ada scored 128"),
        ([0.5, 0.5], "Draw"),
        ([1, 4, 2], "bo won"),
        ([4, 4, 2], "ada and bo shared first place"),
        ([20, 20, 20], "Each scored 20"),
    ],
)
def test_a_result_in_words(points, text):
    assert verdict_text(NAMES[: len(points)], Ending("game_over", points=points)) == text


def test_names_and_points_are_kept_short():
    assert [lineup_text(NAMES[:count]) for count in (1, 2, 3, 4)] == [
        *("ada", "ada v bo", "ada, bo and cy", "ada, bo and 2 more")
    ]
    assert list(map(points_text, (-0.0, 1 / 3, 0.00125, 12345.678))) == ["0", "0.333", "0.00125", "12,345.68"]
