from types import SimpleNamespace

import pytest

from arena.match import messages
from arena.match.replays import Replays
from arena.match.terms import league_for
from arena.model import SIDES, Account, Entrant, Kind, Match, SetupError, Side
from arena.referee import Referee
from arena.web.play import messages as wire


def test_the_game_comes_from_either_bot_or_the_settings():
    assert league_for({}, {"A": None, "B": "rbc"}).game_name == "rbc"
    league = league_for({"game": "Chess"}, {"A": None, "B": None})
    assert (league.game_name, league.timing.clock) == ("chess", "10+0.1")
    assert league_for({"clock": "none"}, {"A": "chess", "B": "chess"}).timing.control is None


@pytest.mark.parametrize(
    ("settings", "plays", "start"),
    [
        ({}, ("rbc", "chess"), "A plays rbc, but B plays chess."),
        ({}, (None, None), "These bots do not say what they play. Add --game"),
        ({"game": "chess"}, (None, "rbc"), "B plays rbc, not chess."),
        ({"game": "none"}, (None, None), "Bots cannot play none. Give --game"),
        ({"clock": "fast"}, ("rbc", "rbc"), 'clock cannot be "fast"'),
        ({"book": "a.pgn"}, ("rbc", "rbc"), "book is not a setting"),
    ],
)
def test_terms_that_cannot_work_are_refused(settings, plays, start):
    with pytest.raises(SetupError, match=f"^{start}"):
        league_for(settings, dict(zip("AB", plays, strict=True)))


def test_a_match_never_shares_an_earlier_ones_folder(tmp_path):
    first, second = Replays(tmp_path), Replays(tmp_path)
    first.folder.rmdir()
    assert (second.folder.name, Replays(tmp_path).folder.name) == ("match-002", "match-003")
    second.save("file", "")
    with pytest.raises(SetupError, match="Cannot save replays"):
        Replays(second.folder / "file")


@pytest.mark.parametrize("game", ["chess", "rbc"])
def test_bots_hear_what_they_would_from_a_server(game):
    league, side = league_for({}, {"A": game}), Side.FIRST
    entrants = tuple(Entrant(Account(side, f"bot{side}"), Kind.BOT) for side in SIDES)
    match, referee = Match("league", 3, False, 0, entrants), Referee(league.game, league.timing)
    table = SimpleNamespace(
        match=match,
        referee=referee,
        entrant=entrants.__getitem__,
        seconds_left=lambda side: referee.clock.seconds_left(side, 1),
    )
    for each in SIDES:
        referee.take(each, 0)
        referee.declare_ready(each, 0)
    referee.run_clock(0)
    assert messages.start_message(match, referee, side) == wire.start_message(table, side)
    assert messages.turn_message(match, referee, side, 1) == wire.turn_message(table, side)
    referee.act(side, referee.prompt().actions[0], 1)
    [step] = referee.steps[side]
    assert messages.result_message(match, step) == wire.result_message(table, step)
    referee.resign(side, 1)
    assert messages.end_message(match, referee, side) == wire.end_message(table, side)
