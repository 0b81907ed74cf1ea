"""A game that draws its own random numbers is refused, and the digest of a game never changes."""

import random

import pytest

from arena.cli.stored_leagues import stored_league
from arena.games import game_class
from arena.games.chess import Chess
from arena.games.determinism import _checksum, _compare_processes, check_determinism
from arena.games.rbc import ReconBlindChess
from arena.leagues.config import parse_leagues
from arena.local.terms import league_and_openings
from arena.model import SIDES, SetupError
from arena.referee import Referee, Timing
from tests.games.counting import install_counting
from tests.games.tiny import Rolls, Solo, install_tiny_games

TWISTS = {
    "random": "self.total += random.randrange(6)",
    "random, rarely": "self.total += random.random() < 1e-9",
    "random, seeded": "random.seed(0); self.total += random.randrange(6)",
    "numpy, rarely": "self.total += numpy.random.random() < 1e-9",
    "a generator that all games share": "self.secret = OWN.random()",
    "the clock": "self.total += int(time.time() // 86400)",
    "a set's order": "self.secret = next(iter({'ace', 'king', 'queen', 'jack'}))",
}


@pytest.mark.parametrize("twist", TWISTS.values(), ids=TWISTS)
def test_a_game_with_its_own_randomness_is_refused(tmp_path, monkeypatch, twist):
    settings = {"game": install_counting(tmp_path, monkeypatch, twist)}
    with pytest.raises(SetupError, match=r"^leagues\.x: the game draws its own random.*chance\(\) and deal"):
        parse_leagues({"leagues": {"x": settings}})


def test_local_play_is_refused_too_but_the_past_can_be_inspected(tmp_path, monkeypatch):
    settings = {"game": install_counting(tmp_path, monkeypatch, TWISTS["random"])}
    with pytest.raises(SetupError, match=r"^the game draws its own random"):
        league_and_openings(settings, {}, None, print)
    assert stored_league("x", settings).game.title == "Counting"


def test_a_game_may_print_and_use_a_generator_that_its_actions_seed(tmp_path, monkeypatch):
    twist = "self.secret = random.Random(self.total).random(); print(time.time(), end='')"
    [league] = parse_leagues({"leagues": {"x": {"game": install_counting(tmp_path, monkeypatch, twist)}}})
    assert league.game.title == "Counting"


@pytest.mark.parametrize(("name", "game"), [("chess", Chess()), ("rbc", ReconBlindChess())])
def test_the_built_in_games_pass_the_check_that_they_are_spared(name, game):
    assert _checksum(game) == _checksum(game) != 0
    _compare_processes(f'["{name}", {{}}]'.encode())


@pytest.mark.parametrize(
    ("game", "digest"), [(Chess(), 1598980203), (ReconBlindChess(), 1847249906)], ids=["chess", "rbc"]
)
def test_stored_digests_stay_valid(game, digest):
    """If this fails, no game that is already stored will replay."""
    referee, dice = Referee(game, Timing()), random.Random(0)
    for side in SIDES:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    while not referee.ending:
        actions = sorted(referee.prompt(referee.state.to_act).actions)
        referee.act(referee.state.to_act, actions[int(dice.random() * len(actions))], 0)
    assert referee.digest == digest


@pytest.mark.parametrize("name", ["sealed_bids", "solo", "high_card"])
def test_games_of_other_shapes_pass(name, tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    game = game_class(name)()
    assert _checksum(game) == _checksum(game) != 0
    _compare_processes(f'["{name}", {{}}]'.encode())


def test_a_game_that_does_not_keep_to_its_seed_is_refused(monkeypatch):
    deal = Rolls.deal
    monkeypatch.setattr(Rolls, "deal", lambda state, _: deal(state, str(random.getrandbits(53))))
    with pytest.raises(ValueError, match="the same actions gave two different games"):
        check_determinism("solo", Solo())
