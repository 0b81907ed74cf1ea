import pytest
from msgspec.structs import replace

from arena.model import Kind
from arena.ratings import Facts, Seat, Source
from arena.ratings.opleague import Opleague
from arena.ratings.standings import Decay
from tests.ratings.league import DAY, HOUR, NOON, WEEK, League, entrant, gains

MIDNIGHT = NOON + 12 * HOUR


def placed_at(rating, **settings):
    """Ann is placed with exactly this rating, as of noon."""
    league = League("opleague", start_rating=rating, k_new=0, games_to_list=1, **settings)
    league.play("ann", "bo", at=NOON)
    return league


@pytest.mark.parametrize(
    ("winner", "loser", "expected", "change"),
    [(7840, 7610, "56.6%", 52), (4910, 7840, "3.3%", 116), (2180, 7840, "0.1%", 120)],
)
def test_the_three_examples(winner, loser, expected, change):
    # A first game between equals moves each by K / 2, which opens the gap.
    high, low = max(winner, loser), min(winner, loser)
    settings = {"new_games": 1, "settling_games": 1, "games_to_list": 1}
    league = League("opleague", start_rating=(high + low) / 2, k_new=high - low, **settings)
    league.play("ann", "bo", int(winner > loser))
    assert (league.rating("ann"), league.rating("bo")) == (winner, loser)
    verdict = league.play("ann", "bo")
    assert gains(verdict) == pytest.approx({"ann": change, "bo": -change}, abs=0.5)
    assert verdict.changes[0].arithmetic.startswith(f"Expected {expected}. 120 × (1 − ")


def test_k_changes_after_games_10_and_30_and_each_side_has_its_own():
    league = League("opleague", games_to_list=1)
    ks = []
    for verdict in league.beat_strangers("ann", 31):
        ann, stranger = verdict.changes
        surprise = 1 - 1 / (1 + 10 ** ((2500 - (ann.before or 2500)) / 2000))
        ks.append((ann.after - (ann.before or 2500)) / surprise)
        assert stranger.after == pytest.approx(2500 - 400 * surprise)
    assert ks == pytest.approx([400] * 10 + [200] * 20 + [120])


def test_k_is_80_from_9000():
    assert [Opleague().k(30, rating) for rating in (8999.99, 9000)] == [120, 80]
    assert Opleague().k(29, 9000) == 200


def test_a_rating_stops_at_zero():
    league = League("opleague", start_rating=50, games_to_list=1)
    assert "never goes below 0" in league.play("ann", "bo").changes[1].arithmetic
    assert (league.rating("ann"), league.rating("bo")) == (250, 0)


def test_a_rank_starts_at_its_lower_bound():
    ranks = ["D-", "D", "D+", "C-", "C", "C+", "B-", "B", "B+", "A-", "A", "A+"]
    assert [placed_at(1000 * step).row("ann").label for step in range(12)] == ranks
    assert [placed_at(1000 * step - 0.01).row("ann").label for step in range(1, 13)] == ranks
    histogram = placed_at(4000).table().histogram
    assert histogram == tuple((rank, 2 * (rank == "C")) for rank in [*ranks, "Best 10"])


def test_nothing_shows_the_rating_until_game_10():
    league = League("opleague")
    ninth = league.beat_strangers("ann", 9)[-1].changes[0]
    row = league.row("ann")
    assert (row.rank, row.rating, row.label, row.games) == (None, None, None, 9)
    assert (ninth.before, ninth.after, ninth.figures) == (None, None, (9, 10))
    assert league.book.history(entrant("ann"), league.now) == ()
    league.beat_strangers("ann", 1)
    assert [(row.name, row.label) for row in league.table().rows] == [("ann", "C-")]


def test_best_10_is_given_out_at_midnight_from_12000():
    league = placed_at(12000)
    assert league.standings().changes_at == MIDNIGHT
    assert [league.row("ann", as_of=MIDNIGHT + gap).label for gap in (-1, 0)] == ["A+", "Best 10"]
    assert placed_at(11999.99).row("ann", as_of=MIDNIGHT).label == "A+"


def test_best_10_has_ten_places_and_is_kept_for_the_day():
    league = League("opleague", start_rating=12000, games_to_list=1)
    for wins in range(1, 12):
        league.beat_strangers(f"p{wins}", wins)
    labels = [row.label for row in league.table(as_of=MIDNIGHT).rows[:11]]
    assert labels == ["Best 10"] * 10 + ["A+"]
    league.now = MIDNIGHT
    league.beat_strangers("p2", 3, score=0)
    assert league.rating("p2") < 12000
    assert [league.row(name).label for name in ("p2", "p1")] == ["Best 10", "A+"]
    assert league.row("p2", as_of=MIDNIGHT + DAY).label == "A+"


def test_two_nil_moves_more_than_two_one():
    ratings = []
    for scores in ([1, 1], [1, 0, 1]):
        league = League("opleague", games_to_list=1)
        for score in scores:
            league.play("ann", "bo", score, at=NOON)
        ratings.append(league.rating("ann"))
    assert ratings[0] > ratings[1] > 2500


def test_a_pair_has_three_counted_games_in_seven_days():
    league = League("opleague")
    assert all(league.play("ann", "bo", at=NOON + day * DAY).counted for day in range(3))
    assert "3 in 7 days" in league.play("bo", "ann", at=NOON + WEEK - 1).reason
    assert league.play("ann", "cy").counted
    assert league.play("bo", "ann", at=NOON + WEEK).counted
    assert not league.play("bo", "ann").counted


def test_practice_draws_and_missing_replays_do_not_count_or_use_up_the_limit():
    league = League("opleague", pair_games=1)
    assert "practice" in league.play("ann", "bo", practice=True).reason
    assert "Draws" in league.play("ann", "bo", 0.5, source=Source.REFEREED).reason
    assert "no replay" in league.play("ann", "bo", has_replay=False).reason
    assert league.row("ann").games == 0
    bare = league.results[-1]
    league.book.replace(bare, replace(bare, details=replace(bare.details, has_replay=True)))
    assert league.row("ann").games == 1
    assert league.play("ann", "cy", has_replay=False, source=Source.REFEREED).counted


def test_decay_starts_at_nine_weeks_and_stops_at_the_rank():
    league = placed_at(3100)
    weeks = [9 * WEEK - 1, 9 * WEEK, 10 * WEEK - 1, 10 * WEEK, 11 * WEEK, 5000 * WEEK]
    assert [league.rating("ann", as_of=NOON + gap) for gap in weeks] == [3100, 3060, 3060, 3020, 3000, 3000]
    assert league.standings().changes_at == NOON + 9 * WEEK
    assert league.standings(NOON + 11 * WEEK).changes_at is None


def test_a_game_that_does_not_count_puts_decay_off_but_does_not_start_it():
    league = placed_at(3500)
    league.play("ann", "cy", at=NOON + 9 * WEEK, practice=True)
    assert [league.rating("ann", as_of=NOON + weeks * WEEK) for weeks in (17, 18)] == [3460, 3420]
    assert league.play("cy", "di", at=NOON + 30 * WEEK).changes[0].after == 3500


def test_best_10_decays_to_12000_and_whoever_drops_out_of_it_to_11000():
    league = League("opleague", start_rating=12100, games_to_list=1, best_places=1, k_new=100)
    league.play("ann", "bo", at=NOON)
    far = NOON + 40_000 * WEEK
    assert [(row.rating, row.label) for row in league.table(as_of=far).rows] == [
        (12000, "Best 1"),
        (11000, "A+"),
    ]
    league.play("cy", "di", at=NOON + 20 * WEEK)
    assert league.rating("ann", as_of=NOON + 21 * WEEK) == 11960


def test_a_season_end_pulls_a_third_of_the_way_and_the_old_table_stays():
    league = League("opleague", games_to_list=1, k_new=600)
    league.play("ann", "bo")
    league.book.set_facts(Facts(season_ends=(MIDNIGHT,)))
    assert league.standings().changes_at == MIDNIGHT
    assert [(row.rating, row.games) for row in league.table(as_of=MIDNIGHT).rows] == [(2700, 1), (2300, 1)]
    (season,) = league.standings(MIDNIGHT).periods
    assert (season.name, league.rating("ann", as_of=season.as_of)) == ("Season 1", 2800)
    (curve,) = league.book.history(entrant("ann"), NOON + 10 * WEEK)
    assert [(point.rating, point.number) for point in curve.points] == [
        (2800, 0),
        (2800, None),
        (2700, None),
        (2700, None),
        (2660, None),
        (2660, None),
    ]
    assert curve.points[1].at == curve.points[2].at == season.ended_at


def test_the_curve_is_level_until_decay_and_then_falls_in_steps():
    league = League("opleague", games_to_list=1, k_new=600)
    league.play("ann", "bo", at=NOON)
    # It rates nobody, but it puts decay off.
    league.play("ann", "bo", at=NOON + 10 * WEEK + 1, practice=True)
    (curve,) = league.book.history(entrant("ann"), NOON + 19.5 * WEEK)
    assert [(round((point.at - NOON) / WEEK, 1), point.rating) for point in curve.points] == [
        *((0, 2800), (9, 2800), (9, 2760), (10, 2760), (10, 2720)),
        *((19, 2720), (19, 2680), (19.5, 2680)),
    ]
    assert league.table(as_of=NOON + 19.5 * WEEK).rows[0].next_decay == Decay(NOON + 20 * WEEK + 1, 40)
    assert league.table(as_of=NOON + 99 * WEEK).rows[0].next_decay is None


def test_a_bot_has_a_rating_for_each_race_and_a_human_has_one():
    league = League("opleague", games_to_list=1)
    for bot, human in [("bot/Zerg", "ann/Zerg"), ("bot/zerg", "ann/Terran"), ("bot/Protoss", "ann")]:
        league.play(bot, human)
    rows = {row.name: (row.games, row.entrant.kind) for row in league.table().rows}
    assert rows == {"bot (Zerg)": (2, Kind.BOT), "bot (Protoss)": (1, Kind.BOT), "ann": (3, Kind.HUMAN)}


def test_a_new_version_keeps_the_rating_and_the_limit():
    league = League("opleague", pair_games=1)
    league.play("bot", "ann")
    newer = Seat(entrant("bot")._replace(version=2), 1)
    again = replace(league.results[0], number=1, seats=(newer, league.results[0].seats[1]))
    league.book.add(again)
    assert "limit" in league.book.verdict(again, league.now).reason


def test_the_pair_limit_holds_for_the_accounts_whatever_they_play_as():
    league = League("opleague", pair_games=1)
    assert league.play("ann", "bo").counted
    for number, race in enumerate(league.rules.races, 1):
        seats = league.results[0].seats[0], Seat(entrant("bo")._replace(kind=Kind.BOT), 0, race)
        again = replace(league.results[0], number=number, seats=seats)
        league.book.add(again)
        assert "limit" in league.book.verdict(again, league.now).reason
