"""The ladder's lineups where a game has more sides than two, or one."""

from collections import Counter
from itertools import combinations, count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.matchmaking import Conduct, PairHistory, ScheduleSettings, Ties
from arena.matchmaking.history import pair_of
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind, Origin, ScheduledGame

RULES = ScheduleSettings()
A, B, C, D, E, *_ = BOTS = [Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(17)]


def lineups(history, sides, entrants, now=0, *, slots=1, changed=None):
    seekers = [Seeker(each, slots, waited) for waited, each in enumerate(entrants)]
    return Matchmaker(history, RULES, now, sides=sides).pair(seekers, changed or entrants)


def settled(entrants, *, but=()):
    history = PairHistory()
    for pair in set(combinations(entrants, 2)) - set(but):
        history.add_finished(pair, 40, 1, 0)
    return history


def team_of(team, *members):
    ties = Ties({team.account: frozenset(each.account for each in (team, *members))})
    ties.update({each.account: frozenset([team.account, each.account]) for each in members})
    return ties


@pytest.mark.parametrize(("sides", "bots"), [(1, 1), (3, 3), (4, 7), (8, 9), (16, 16)])
def test_the_rush_gives_every_pair_its_games_with_level_sides_and_changing_neighbours(sides, bots):
    history, played, queue = PairHistory(), [], BOTS[:bots]
    while games := lineups(history, sides, queue):
        for game in games:
            history.add_finished(game, 1, len(played), 0)
            played.append(game)
            queue.sort(key=game.__contains__)
    meetings = Counter(pair for game in played for pair in combinations(sorted(game), 2))
    assert all(meetings[pair] >= 40 for pair in combinations(BOTS[:bots], 2))
    assert len(played) == 40 if sides == bots else meetings.total() <= 1.25 * 40 * len(meetings)
    for bot in BOTS[:bots]:
        counts = [sum(game[side] == bot for game in played) for side in range(sides)]
        assert max(counts) - min(counts) <= (1 if sides == bots else 2)
        before = Counter(game[game.index(bot) - 1] for game in played if bot in game)
        assert sides == 1 or max(before.values()) < 0.8 * before.total()
    assert lineups(history, sides, BOTS[:bots], 3599) == []
    assert len(lineups(history, sides, BOTS[:bots], 3600)) == 1


def test_a_solo_person_has_no_limit():
    person, history = Entrant(A.account, Kind.HUMAN), PairHistory()
    for entrant in (A, person):
        history.add_finished([entrant], 40, 1, 0)
    assert lineups(history, 1, [A, person], 5) == [(person,)]
    assert Matchmaker(history, RULES, 5, sides=1).next_due(A, []) == 3600


def test_the_other_sides_go_to_those_who_add_most_due_pairs():
    history = settled([A, B, C, D, E], but=[(A, B), (A, D), (A, E), (B, E)])
    assert [set(game) for game in lineups(history, 3, [A, B, C, D, E])] == [{A, B, E}]


def test_a_pair_that_lacked_a_third_plays_when_anyone_comes():
    history = settled([A, B, C], but=[(A, B)])
    assert lineups(history, 3, [A, B]) == []
    assert Matchmaker(history, RULES, 0, sides=3).gathered([Seeker(A, 1, 0), Seeker(B, 1, 0)], [C]) == [A, B]
    assert Matchmaker(history, RULES, 0, sides=4).gathered([Seeker(A, 1, 0), Seeker(B, 1, 0)], [C]) == []
    assert [set(game) for game in lineups(history, 3, [A, B, C], changed=[C])] == [{A, B, C}]


def test_a_team_does_not_shut_out_the_lineup_that_its_members_could_make():
    history = PairHistory()
    history.ties = team_of(B, C, D)
    assert [set(game) for game in lineups(history, 3, [A, B, C, D])] == [{A, C, D}]


def test_keeping_seven_waiting_twice_pauses_a_player():
    once = Conduct().after_fault(RULES, 0, kept_waiting=7)
    assert (once.is_paused(0), once.after_fault(RULES, 0, kept_waiting=7).is_paused(0)) == (False, True)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.integers(3, 5),
    st.lists(st.integers(0, 3), min_size=7, max_size=7),
    st.sets(st.sampled_from(list(combinations(BOTS[:7], 2)))),
)
def test_lineups_are_due_within_capacity_share_no_person_and_leave_none_that_could_start(sides, slots, due):
    history, numbers = settled(BOTS[:7], but=due), count(2)
    history.ties = team_of(A, B, C)
    free = Counter(dict(zip(BOTS, slots, strict=False)))
    rules = Matchmaker(history, RULES, 5, sides=sides)

    def may_start(lineup):
        pairs = list(combinations(lineup, 2))
        is_apart = all(one.account not in history.ties[other.account] for one, other in pairs)
        return is_apart and any(history.record(pair_of(*pair)).games < 40 for pair in pairs)

    for game in rules.pair([Seeker(bot, free[bot], 0) for bot in +free], BOTS):
        assert len(game) == sides
        assert may_start(game)
        history.begin(ScheduledGame("any", next(numbers), Origin.LADDER, 5, game))
        free.subtract(game)
    assert min(free.values()) >= 0
    assert not any(map(may_start, combinations(+free, sides)))
