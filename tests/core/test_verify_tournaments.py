"""What `arena verify` finds in tournaments."""

import random
from pathlib import Path

import pytest
from msgspec.structs import asdict, replace

from arena.cli.verifying import verify_database
from arena.model import SIDES, Origin, ScheduledGame
from arena.service.verification.tournaments import check_tournaments
from arena.store import tournaments as stored
from arena.store.batch import Batch
from arena.store.database import locate, open_database
from arena.tournaments import SYSTEMS, Outcome, Tournament
from tests.core.stored_games import add_bots, resigned, started
from tests.core.test_verify import LEAGUE, execute


@pytest.fixture
def engine(database):
    with open_database(locate(Path(), database)) as engine:
        yield engine


def hold(engine, system):
    """Stores a finished tournament of five bots. Returns its record and its standings."""
    bots, dice = add_bots(engine, LEAGUE, 5), random.Random(1)
    plan = stored.TournamentPlan(system=system, budget=40 if system == "adaptive" else None)
    tournament = Tournament(plan.terms(LEAGUE.terms, len(bots)))
    record = stored.TournamentRecord(
        name="cup",
        plan=plan,
        starts_at=0,
        state=stored.TournamentState.FINISHED,
        entrants=tuple(bots),
        terms=tournament.terms,
    )
    batch, keys = Batch(), {}
    while not tournament.is_over:
        if tournament.needs_round:
            tournament.add_round(tournament.snapshot().next_round())
        for key in tournament.start_games(dict.fromkeys(range(len(bots)), 1)):
            keys[number := len(keys) + 1] = stored.BegunGame(key)
            game = ScheduledGame(
                "rbc", number, Origin.TOURNAMENT, number, (bots[key.lineup[0]], bots[key.lineup[1]])
            )
            referee = resigned(started(LEAGUE), dice.choice(SIDES))
            batch.add_game(game, "rbc", LEAGUE.terms.as_json())
            batch.end_game(game, referee.ending, number)
            batch.pack_log(game, referee.log)
            tournament.record(key, Outcome.of_ending(referee.ending))
    with engine.begin() as connection:
        batch.execute(connection)
        stored.add_tournament(connection, "rbc", stored.StoredTournament(record))
        for planned in tournament.snapshot().rounds:
            stored.add_round(connection, "rbc", "cup", planned)
        stored.add_games(connection, "rbc", "cup", keys)
    return record, [asdict(each) for each in tournament.snapshot().standings()]


def problems(engine, standings=None):
    return "\n".join(check_tournaments(engine, "rbc", standings and (lambda _: {"standings": standings}))[1])


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_whole_tournament_passes_and_one_with_a_game_out_of_its_plan_does_not(engine, system):
    _, standings = hold(engine, system)
    assert problems(engine, standings) == ""
    execute(engine, "UPDATE tournament_games SET number = number + 100 WHERE match_number = 1")
    assert "game 1 is not in its plan" in problems(engine)


CLAIM = "UPDATE tournament_games SET {} WHERE match_number = 3"
SEATS = "UPDATE seats SET {} WHERE match_number = 3"
TAMPERING = [
    (SEATS.format("version = 2"), "played game 3 as version 2, but was locked at version 1"),
    (SEATS.format("kind = 'human'"), "game 3 is not between"),
    (CLAIM.format('"first" = "second", "second" = "first"'), "game 3 has the wrong colours"),
    (CLAIM.format("number = 1 - number"), "game 3 is not in its plan"),
    (CLAIM.format('"first" = 7'), "an entrant that is not in it"),
    ("DELETE FROM tournament_games WHERE match_number = 3", "game 3 is marked as a tournament's, but is in"),
    ("UPDATE matches SET origin = 'ladder' WHERE number = 3", "game 3 is not marked"),
    (SEATS.format("score = NULL"), "it is finished, but lacks at least 1 of its games"),
    (
        'UPDATE tournament_games SET ("first", "second", number) ='
        ' (SELECT "first", "second", number FROM tournament_games WHERE match_number = 1)'
        " WHERE match_number = 3",
        "game 3 repeats game 1",
    ),
    (
        'INSERT INTO tournament_forfeits SELECT league, tournament, round, "first", "second", number, \'-/+\''
        ", others FROM tournament_games WHERE match_number = 3",
        "game 3 repeats a forfeit",
    ),
    (
        "INSERT INTO tournament_forfeits VALUES ('rbc', 'cup', 2, 0, 1, 0, '-/+', '')",
        "the forfeit of game 1 of",
    ),
]


@pytest.mark.parametrize(("statement", "expected"), TAMPERING)
def test_each_kind_of_tampering_is_found(engine, statement, expected):
    hold(engine, "round-robin")
    execute(engine, statement)
    assert expected in problems(engine)


@pytest.mark.both_databases
def test_games_may_be_missing_only_until_it_has_run_to_its_end(engine, database, capsys):
    record, _ = hold(engine, "round-robin")
    assert verify_database(locate(Path(), database)) == 0
    assert "tournaments checked: 1." in capsys.readouterr().out
    execute(engine, "UPDATE matches SET state = 'voided' WHERE number = 3")
    assert verify_database(locate(Path(), database)) == 1
    states = stored.TournamentState
    for change in [{"state": states.RUNNING}, {"state": states.CANCELLED}, {"finish_by": 100}]:
        with engine.begin() as connection:
            stored.save_tournament(connection, "rbc", replace(record, **change))
        assert problems(engine) == ""


def test_published_standings_must_follow_from_the_games(engine, monkeypatch):
    monkeypatch.setattr("arena.service.verification.tournaments._PAUSES_SECONDS", (0,))
    _, standings = hold(engine, "round-robin")
    execute(engine, SEATS.format("score = 1 - score"))
    assert problems(engine, standings).count("but the server publishes") >= 2
