"""A large tournament's plans and standings are the same from another process."""

import pickle
import sys

import pytest

from arena.service.tournaments.slow_work import away_from_play
from arena.tournaments import SYSTEMS, Tournament, TournamentTerms
from tests.tournaments.driver import first_scores


def after_some_games(system):
    tournament = Tournament(TournamentTerms(system, 6, budget=60 if system == "adaptive" else None))
    tournament.add_round(tournament.snapshot().next_round())
    for _ in range(2):
        for key in tournament.start_games(dict.fromkeys(range(6), 2)):
            tournament.record(key, first_scores(key.lineup[0] < key.lineup[1]))
    return tournament.snapshot()


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_pickled_snapshot_gives_the_same_answers(system):
    snapshot = after_some_games(system)
    copy = pickle.loads(pickle.dumps(snapshot))
    assert (copy.standings(), copy.next_round()) == (snapshot.standings(), snapshot.next_round())


async def test_a_large_field_is_planned_in_another_process(monkeypatch):
    snapshot = after_some_games("swiss")
    expected = snapshot.next_round()
    monkeypatch.delattr("arena.tournaments.swiss.pair_round")
    assert await away_from_play(snapshot.next_round, entrants=1000) == expected


@pytest.mark.parametrize("command", [["no-such-program"], [sys.executable, "-Sc", "raise SystemExit(9)"]])
async def test_a_worker_that_fails_loses_nothing(command, monkeypatch):
    snapshot = after_some_games("swiss")
    monkeypatch.setattr("arena.service.tournaments.slow_work.module_command", lambda _: command)
    assert await away_from_play(snapshot.standings, entrants=1000) == snapshot.standings()
