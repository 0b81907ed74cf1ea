"""A league's stored games of four sides: counted at a start, frozen, voided, imported and verified."""

import random
from itertools import combinations

import msgspec
import pytest

import bayeselo
from arena.matchmaking.history import pair_of
from arena.model import Ending, Entrant, Kind, Origin, ScheduledGame
from arena.results_file.reader import parse_results
from arena.service.deadlines.frozen import freeze
from arena.service.verification.ratings import check_ratings
from arena.store.accounts import accounts_for
from arena.store.batch import Batch
from arena.store.results import results_numbered
from tests.server.admin_kit import make_admin
from tests.server.harness import eventually

LEAGUE = "/api/v1/leagues/rbc/"
pytestmark = pytest.mark.league(game="trails", players=4, drawelo=100)


def store_games(arena, count):
    dice, batch, games = random.Random(0), Batch(), []
    with arena.engine.begin() as connection:
        bots = [Entrant(each, Kind.BOT, 1) for each in accounts_for(connection, list("abcde")).values()]
        for number in range(1, count + 1):
            game = ScheduledGame("rbc", number, Origin.LADDER, number, tuple(dice.sample(bots, 4)))
            ending = Ending("last_moving", points=[dice.randrange(4) for _ in game.sides])
            batch.add_game(game, "trails", {})
            batch.end_game(game, ending, number)
            games.append(bayeselo.Ranking(game.entrants, ending.places))
        batch.execute(connection)
    return games


async def check_league(arena, games):
    async def counted():
        table = await arena.table()
        return table["games"] == len(games) and table

    table, owned = await eventually(counted), arena.node.owned["rbc"]
    expected = bayeselo.rate(games, drawelo=100, offset=1500)
    listed = {each.name.account.name: each for each in expected if each.games >= 10}
    assert {row["name"]: row["games"] for row in table["rows"]} == {n: p.games for n, p in listed.items()}
    assert all(row["elo"] == pytest.approx(listed[row["name"]].elo, abs=0.1) for row in table["rows"])
    for pair in combinations([each.name for each in expected], 2):
        met = sum(set(pair) <= set(game.players) for game in games)
        assert owned.counter._pairs.record(pair_of(*pair)).games == met
    assert check_ratings(arena.engine, owned.league, lambda: {"tables": [table]}) == []
    [(frozen, _)] = freeze(arena.engine, owned.league, arena.date()).tables
    assert frozen.games == len(games)


@pytest.mark.both_databases
async def test_games_of_four_are_loaded_and_voided_as_games(arena):
    games = store_games(arena, 14)
    await arena.restart()
    await check_league(arena, games)
    boss = await make_admin(arena)
    await boss.post(LEAGUE + "void", {"reason": "A fault", "results": [1, 2]})
    await check_league(arena, games[2:])
    await arena.restart()
    await check_league(arena, games[2:])


async def test_imported_places_are_stored_and_must_agree_with_the_scores(arena):
    boss = await make_admin(arena)
    file = parse_results(b"date,player,place\n2020-01-01,a,1\n2020-01-01,b,T2\n2020-01-01,c,T2")
    request = {"reason": "Past", "rows": msgspec.to_builtins(file.rows)}
    request["says_who_moved_first"] = file.says_who_moved_first
    assert (await boss.post(LEAGUE + "import", request))["added"] == 1
    assert (await boss.post(LEAGUE + "import", request))["added"] == 0
    await arena.restart()
    [result] = results_numbered(arena.engine, "rbc", [1])
    stored = {seat.entrant.account.name: (seat.place, seat.score) for seat in result.seats}
    assert stored == {"a": (1, 1), "b": (2, 0.25), "c": (2, 0.25)}
    await arena.table_after(1)
    request["rows"][0]["seats"][0]["place"] = 3
    assert (await boss.post(LEAGUE + "import", request))["problems"]
