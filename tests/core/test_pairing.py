from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from arena.matchmaking import PairHistory, ScheduleSettings
from arena.matchmaking.history import pair_of
from arena.matchmaking.information import Strength, Strengths
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind, Origin, ScheduledGame

RULES = ScheduleSettings()
A, B, C, D = BOTS = [Entrant(Account(number, name), Kind.BOT, 1) for number, name in enumerate("abcd")]
HUMAN_A = Entrant(A.account, Kind.HUMAN)


def pair_all(seekers, history, now=0):
    return Matchmaker(history, RULES, now).pair(seekers, [seeker.entrant for seeker in seekers])


def test_the_rush_ends_at_exactly_40_with_colours_alternating():
    games = pair_all([Seeker(A, 100, 0), Seeker(B, 100, 0)], PairHistory())
    assert games == [(A, B), (B, A)] * 20


def test_after_the_rush_hours_offline_are_not_made_up():
    history = PairHistory()
    history.add_finished((A, B), 20, 39, 100)
    history.add_finished((B, A), 20, 40, 200)
    seekers = [Seeker(A, 9, 0), Seeker(B, 9, 0)]
    assert Matchmaker(history, RULES, 300).next_due(A, [A, B]) == 3800
    assert pair_all(seekers, history, 3799.9) == []
    assert pair_all(seekers, history, 3800) == pair_all(seekers, history, 1e6) == [(A, B)]


def test_a_first_white_goes_to_the_smaller_surplus():
    history = PairHistory()
    history.add_finished((A, C), 1, 1, 0)
    assert pair_all([Seeker(A, 1, 0), Seeker(B, 1, 0)], history) == [(B, A)]


def test_an_aborted_game_gives_its_colour_back():
    history = PairHistory()
    aborted, played = (
        ScheduledGame("rbc", 1, Origin.LADDER, 0, (A, B)),
        ScheduledGame("rbc", 2, Origin.LADDER, 0, (B, A)),
    )
    history.begin(aborted)
    history.begin(played)
    history.end(aborted, counts=False)
    assert pair_all([Seeker(A, 2, 0), Seeker(B, 2, 0)], history) == [(A, B), (B, A)]


def test_the_longest_wait_is_served_first_and_a_human_before_that():
    history = PairHistory()
    for one, other in combinations([B, C, HUMAN_A], 2):
        history.add_finished((one, other), 40, 1, 0)
    waiting = [Seeker(B, 1, 5), Seeker(C, 1, 2), Seeker(D, 1, 9)]
    assert set(*Matchmaker(history, RULES, 9).pair(waiting, [D])) == {C, D}
    assert set(*Matchmaker(history, RULES, 9).pair([*waiting, Seeker(HUMAN_A, 1, 8)], [D])) == {HUMAN_A, D}


def test_a_newcomer_meets_everyone_before_anyone_twice():
    games = pair_all([Seeker(bot, 3, 0) for bot in BOTS], PairHistory())
    assert sorted(pair_of(*game) for game in games) == list(combinations(BOTS, 2))


entrants = st.sampled_from([*BOTS, HUMAN_A])


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.tuples(entrants, st.integers(1, 6), st.integers(0, 9)).map(lambda each: Seeker(*each)),
        unique_by=lambda each: each.entrant,
    ),
    st.lists(st.tuples(st.permutations(BOTS), st.integers(1, 41), st.sampled_from([0, 5000]))),
)
def test_pairing_is_pure_within_capacity_and_leaves_nothing_allowed(seekers, played):
    history = PairHistory()
    for number, ((first, second, *_), games, at) in enumerate(played, 1):
        history.add_finished((first, second), games, number, at)
    games = pair_all(seekers, history, 5000)
    assert pair_all(seekers, history, 5000) == games
    for number, game in enumerate(games, 1000):
        assert Matchmaker(history, RULES, 5000).next_due(game[0], game[1:]) == 5000
        history.begin(ScheduledGame("rbc", number, Origin.LADDER, 5000, game))
    used = Counter(entrant for game in games for entrant in game)
    assert all(used[seeker.entrant] <= seeker.free_slots for seeker in seekers)
    idle = [seeker.entrant for seeker in seekers if used[seeker.entrant] < seeker.free_slots]
    assert all(Matchmaker(history, RULES, 5000).next_due(entrant, idle) != 5000 for entrant in idle)
    assert all(first.account != second.account for first, second in games)


def test_a_newcomer_chooses_the_opponent_nearest_its_strength_unless_someone_is_overdue():
    history = PairHistory()
    for one, other in combinations([A, B, C], 2):
        history.add_finished((one, other), 40, 1, 3000)
    known = {A: Strength(1000, 10), B: Strength(1500, 10), C: Strength(2000, 10), D: Strength(1600, 100)}
    seekers = [Seeker(A, 4, 0), Seeker(B, 4, 1), Seeker(C, 4, 2), Seeker(D, 2, 3000)]
    assert Matchmaker(history, RULES, 3000, Strengths(known)).pair(seekers, [D]) == [(B, D), (D, B)]
    assert set(Matchmaker(history, RULES, 3600, Strengths(known)).pair(seekers, [D])[0]) == {A, D}
