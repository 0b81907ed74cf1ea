import pytest
from msgspec.structs import replace

from arena.model import Kind
from arena.ratings import Finish, Seat, Source, State
from tests.ratings.league import DAY, MINUTE, NOON, League, entrant, gains

GAMES = {"Pong": "sports", "Tennis": "sports", "Tetris": "puzzle"}


def nelfe(**settings):
    return League("nelfe", ranked_games=GAMES, **settings)


def test_equals_move_by_16():
    verdict = nelfe().play("ann", "bo", game="Pong")
    assert gains(verdict, "game:Pong") == gains(verdict, "genre:sports") == {"ann": 16, "bo": -16}


@pytest.mark.parametrize(("score", "change"), [(1, 8), (0, -24), (0.5, -8)])
def test_the_examples_of_1200_against_1000(score, change):
    league = League("nelfe")
    for games, result in [(9, 1), (1, 0.5), (9, 1)]:
        league.beat_strangers("ann", games, result)
    assert league.rating("ann") == 1200
    assert gains(league.play("ann", "bo", score), "game:main") == {"ann": change, "bo": -change}


def test_a_half_is_rounded_once_whoever_sits_first():
    for first, second, score in [("ann", "bo", 1), ("bo", "ann", 0)]:
        assert gains(League("nelfe", k=33).play(first, second, score), "elof") == {"ann": 17, "bo": -17}


def test_the_genre_is_worked_out_from_genre_ratings():
    league = nelfe()
    league.play("ann", "bo", game="Pong")
    verdict = league.play("ann", "bo", game="tennis")
    assert (gains(verdict, "game:Tennis")["ann"], gains(verdict, "genre:sports")["ann"]) == (16, 15)


def test_the_elof_example():
    # The flat curve makes each win worth 10 and each draw nothing.
    league = nelfe(k=20, scale=1e6)
    league.beat_strangers("ann", 20, game="Pong")
    league.beat_strangers("ann", 10, score=0.5, game="Tennis")
    league.beat_strangers("ann", 10, score=0.5, game="Tetris")
    rows = [league.row("ann", table) for table in ("genre:sports", "genre:puzzle", "elof")]
    assert [(row.rating, row.games) for row in rows] == [(1200, 30), (1000, 10), (1150, 40)]


def test_letters_start_at_their_bound_and_at_match_10():
    def letter(rating, matches=10):
        league = League("nelfe", start_rating=rating)
        league.beat_strangers("ann", matches, score=0.5)
        return league.row("ann").label

    bounds = (700, 1000, 1300, 1600, 1900)
    assert [letter(bound) for bound in bounds] == list("DCBAS")
    assert [letter(bound - 1) for bound in bounds] == list("EDCBA")
    assert letter(1000, 9) == "?"


def test_which_games_are_ranked():
    league = nelfe()
    assert "not ranked" in league.play("ann", "bo", game="Doom").reason
    assert gains(
        league.play("ann", "bo", game="Doom", genre="shooter", source=Source.IMPORTED), "genre:shooter"
    )
    assert gains(league.play("ann", "bo", game="Pong", genre="other", source=Source.IMPORTED), "genre:sports")
    assert gains(league.play("ann", "bo", source=Source.REFEREED), "genre:general")


@pytest.mark.parametrize(
    "spoilt", [{"state": State.DISPUTED}, {"finish": Finish.VOID}, {"finish": Finish.NO_CONTEST}]
)
def test_a_spoilt_match_moves_nothing_and_leaves_the_daily_win(spoilt):
    league = League("nelfe")
    assert not league.play("ann", "bo", **spoilt).counted
    assert league.table().rows == ()
    assert league.play("ann", "bo").counted


def test_one_win_a_day():
    league = nelfe()
    league.play("ann", "bo", at=NOON, game="Pong")
    assert league.play("bo", "ann", game="Pong").counted
    assert league.play("ann", "bo", game="Tennis").counted
    assert league.play("ann", "bo", 0.5, game="Pong").counted
    assert "friendly" in league.play("bo", "ann", 0, at=NOON + DAY - 1, game="Pong").reason
    assert league.play("ann", "bo", at=NOON + DAY, game="Pong").counted


def test_an_abandon_costs_the_leaver_and_gives_nothing():
    league = League("nelfe")
    verdict = league.play("ann", "bo", finish=Finish.ABANDON)
    assert gains(verdict, "game:main") == gains(verdict, "genre:general") == {"bo": -16}
    assert (league.row("ann"), league.row("bo").games) == (None, 1)
    assert league.play("ann", "bo").counted
    assert league.play("ann", "bo", finish=Finish.ABANDON).counted


def test_the_third_mark_bars_for_15_minutes():
    league = League("nelfe")

    def barred_after(*finishes):
        for finish in finishes:
            league.play("ann", "bo", finish=finish)
        return league.standings().barred_until(entrant("bo"))

    leave, play = Finish.ABANDON, Finish.PLAYED
    # Marks never go below zero, and a friendly removes one too.
    assert barred_after(play, leave, leave, play, leave, Finish.NO_CONTEST) is None
    until = barred_after(leave)
    assert until == league.now + 15 * MINUTE == league.standings().changes_at
    assert league.standings(until - 1).barred == {entrant("bo"): until}
    assert league.standings(until).barred == {}
    league.now = until
    assert barred_after(play) is None
    assert barred_after(leave) == league.now + 15 * MINUTE


@pytest.mark.parametrize("kinds", [(Kind.HUMAN, Kind.BOT), (Kind.BOT, Kind.HUMAN)])
def test_the_daily_win_is_the_accounts_whether_human_or_bot(kinds):
    league = nelfe()
    assert league.play("ann", "bo", game="Pong").counted
    seats = Seat(entrant("ann")._replace(kind=kinds[0]), 1), Seat(entrant("bo")._replace(kind=kinds[1]), 0)
    again = replace(league.results[0], number=1, seats=seats)
    league.book.add(again)
    assert "friendly" in league.book.verdict(again, league.now).reason
