"""How the work of a query grows with the league, counted in SQLite's own steps."""

import pytest
from sqlalchemy import event

from arena.model import Kind
from arena.store.database import open_database
from arena.store.games import GameFilter, PlayerOutcome, latest_games, list_games, read_games
from arena.store.results import read_past
from benchmarks.server import big_league

FEW, MANY = 200, 2000


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leagues")

    def steps(engine, query):
        counted = []

        def count(connection, *_):
            connection.set_progress_handler(lambda: counted.append(1), 10)

        event.listen(engine, "checkout", count)
        query(engine)
        event.remove(engine, "checkout", count)
        return len(counted)

    with open_database(folder / "few") as small, open_database(folder / "many") as big:
        big_league.fill(small, FEW, 10)
        big_league.fill(big, MANY, 10)
        yield lambda query: steps(big, query) / steps(small, query)


@pytest.mark.parametrize(
    "wanted",
    [
        GameFilter(),
        GameFilter(after=0, before=MANY),
        GameFilter("bot1"),
        GameFilter("bot1", before=MANY),
        GameFilter("bot1", Kind.HUMAN),
        GameFilter("bot1", Kind.BOT, 2),
        GameFilter("bot1", version=2, after=0, before=MANY),
        GameFilter("nobody"),
    ],
)
def test_listing_games_scans_nothing(growth, wanted):
    assert growth(lambda engine: list_games(engine, "rbc", wanted, 10)) < 2


@pytest.mark.parametrize(
    "wanted",
    [
        GameFilter(),
        GameFilter(before=FEW - 1),
        GameFilter("bot1"),
        GameFilter("bot1", before=FEW - 1),
        GameFilter("bot1", Kind.HUMAN),
        GameFilter("bot1", Kind.BOT, 2),
        GameFilter("bot1", Kind.BOT, 1, FEW - 1, outcome=PlayerOutcome.BEATEN),
    ],
)
def test_listing_games_by_their_end_scans_nothing(growth, wanted):
    assert growth(lambda engine: latest_games(engine, "rbc", wanted, 5)) < 2


def test_reading_games_by_number_scans_nothing(growth):
    assert growth(lambda engine: read_games(engine, "rbc", [1, 100])) < 2


@pytest.mark.parametrize("in_full", [False, True])
def test_reading_the_past_is_linear(growth, in_full):
    assert growth(lambda engine: read_past(engine, "rbc", MANY, [], in_full=in_full)) < 1.5 * MANY / FEW
