import pytest
from msgspec.structs import replace

from arena.ratings import Facts, Source, State, Tournament
from tests.ratings.league import NOON, League, entrant, gains, utc

NEW_YEAR = utc("2026-01-01")


def test_six_independent_tables():
    league = League("heroes")
    names = [table.name for table in league.standings().tables]
    assert names == ["map", "map-tournament", "duel", "duel-tournament", "rta", "rta-tournament"]
    assert gains(league.play("ann", "bo", category="Duel"), "duel") == {"ann": 30, "bo": -15}
    assert gains(league.play("ann", "bo", source=Source.REFEREED), "map") == {"ann": 30, "bo": -15}
    assert gains(league.play("ann", "bo", category="duel")) == pytest.approx({"ann": 28.2, "bo": -13.2})
    assert "none of map, duel, rta" in league.play("ann", "bo", category="arena").reason


@pytest.mark.parametrize(("score", "changes"), [(1, {"ann": 20, "bo": -5}), (0, {"ann": -25, "bo": 40})])
def test_the_examples_with_a_gap_of_250_or_more(score, changes):
    league = League("heroes")
    league.beat_strangers("ann", 12)
    assert league.rating("ann") > 1000
    assert gains(league.play("ann", "bo", score)) == pytest.approx(changes)


def test_only_map_games_have_more_than_two_players():
    league = League("heroes")
    assert gains(league.play("ann+bo", "cy+di+ed")) == {"ann": 20, "bo": 20, "cy": -10, "di": -10, "ed": -10}
    assert not league.play("ann+bo", "cy+di", category="duel").counted


def test_a_game_counts_once_confirmed_and_a_draw_never():
    league = League("heroes")
    assert league.play("ann", "bo", state=State.AWAITING).reason == "It awaits confirmation."
    assert not league.play("ann", "bo", 0.5, source=Source.REFEREED).counted
    assert league.row("ann") is None
    league.book.replace(league.results[0], replace(league.results[0], state=State.CONFIRMED))
    assert league.rating("ann") == 780


def test_which_tables_a_tournament_feeds():
    league = League("heroes")
    league.book.set_facts(Facts(tournaments=(Tournament("Cup", official=True), Tournament("Pub"))))

    def tables(**details):
        return {change.table for change in league.play("ann", "bo", **details).changes}

    assert tables(tournament="Pub") == tables(tournament="Old", source=Source.IMPORTED) == {"map"}
    assert tables(tournament="cup") == {"map", "map-tournament"}
    assert league.rating("ann", "map-tournament") == 780
    assert tables(official=True, category="rta", source=Source.IMPORTED) == {"rta", "rta-tournament"}
    assert "not registered" in league.play("ann", "bo", tournament="Other").reason


def test_listed_from_game_5():
    league = League("heroes")
    league.beat_strangers("ann", 4)
    assert league.table().rows == ()
    league.beat_strangers("ann", 1)
    assert [(row.name, row.rank) for row in league.table().rows] == [("ann", 1)]


def with_records(**records):
    league = League("heroes")
    for name, (wins, losses) in records.items():
        league.beat_strangers(name, wins)
        league.beat_strangers(name, losses, score=0)
    return {row.name: row.badges for row in league.table().rows if row.badges}


def test_badges():
    assert with_records(ann=(20, 4), bo=(9, 1), cy=(9, 0), di=(5, 20)) == {
        "ann": ("Leader",),
        "bo": ("Tactician",),
        "di": ("Veteran",),
    }


def test_the_unbeaten_tactician_comes_first_by_wins():
    assert with_records(ann=(30, 1), bo=(10, 0), cy=(11, 0)) == {
        "ann": ("Leader", "Veteran"),
        "cy": ("Tactician",),
    }


def test_ties_share_a_badge():
    assert with_records(ann=(8, 2), bo=(8, 2)) == dict.fromkeys(
        ["ann", "bo"], ("Leader", "Veteran", "Tactician")
    )


def test_faction_colours_and_best_players_start_at_4_wins_in_map():
    league = League("heroes")
    league.beat_strangers("ann/Haven", 3)
    league.beat_strangers("ann/Haven", 2, score=0)
    league.beat_strangers("ann/Haven", 5, category="duel")
    assert (league.row("ann").colour, league.row("ann", "duel").colour) == (None, None)
    league.beat_strangers("ann/haven", 1)
    assert (league.row("ann").faction, league.row("ann").colour) == ("Haven", "#3b82f6")
    assert "Best Haven" in league.row("ann").badges
    league.beat_strangers("bo/Haven", 5)
    league.beat_strangers("bo/Inferno", 6)
    assert "Best Haven" not in league.row("ann").badges
    assert (league.row("bo").faction, league.row("bo").badges[-2:]) == (
        "Inferno",
        ("Best Haven", "Best Inferno"),
    )


def test_a_tournament_winner_is_starred_in_that_category_and_year():
    league = League("heroes")
    cup = Tournament("Cup", True, "duel", winners=(entrant("ann"),), won_at=NOON + 100)
    league.book.set_facts(Facts(tournaments=(cup,)))
    league.beat_strangers("ann", 5, tournament="Cup")
    assert league.standings().changes_at == cup.won_at
    assert league.row("ann", "duel-tournament").tournaments_won == ()
    assert league.row("ann", "duel-tournament", cup.won_at).tournaments_won == ("Cup",)
    assert [table.name for table in league.standings(cup.won_at).tables if table.tournaments] == [
        "duel-tournament"
    ]
    assert league.table("duel-tournament", NEW_YEAR).tournaments == ()


def test_new_year():
    league = League("heroes")
    league.beat_strangers("ann", 4)
    league.play("ann", "bo", at=NEW_YEAR - 0.001)
    assert (league.standings().changes_at, league.standings().champions) == (NEW_YEAR, ())
    fresh = league.standings(NEW_YEAR)
    assert (fresh.tables[0].rows, fresh.tables[0].unlisted) == ((), ())
    assert [(one.entrant, one.table, one.period) for one in fresh.champions] == [
        (entrant("ann"), "map", "2025")
    ]
    league.play("ann", "bo", at=NEW_YEAR)
    assert (league.rating("ann"), league.row("ann").games) == (780, 1)
    assert league.standings().champions == fresh.champions
    (year,) = league.standings().periods
    assert (year.name, league.row("ann", as_of=year.as_of).games) == ("2025", 5)


def test_the_history_steps_to_the_start_at_new_year():
    league = League("heroes")
    league.play("ann", "bo", at=NOON)
    league.play("ann", "bo", 0, at=NEW_YEAR + 60)
    (curve,) = league.book.history(entrant("ann"), league.now)
    assert [point.rating for point in curve.points if point.at == NEW_YEAR] == [780, 750]
    assert curve.points[-1].rating == 735
