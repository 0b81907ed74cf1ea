"""Each of OpenSpiel's games either passes the conformance check, or is refused with its reason."""

from itertools import islice
from random import Random

import pytest

from arena.games.conformance import check_game, play_step, random_play
from arena.games.openspiel import OpenSpiel
from arena.games.openspiel.loading import load_rules
from arena.games.openspiel.state import new_state
from arena.games.openspiel.trial import find_fault
from arena.games.steps import Playback
from tests.games.openspiel_games import HOSTED, REFUSED

# Pathfinding takes its players from its grid, and Tiny Hanabi from its table of payoffs.
LARGEST = [
    (kind.short_name, kind.max_num_players)
    for kind in HOSTED
    if kind.min_num_players < kind.max_num_players and kind.short_name not in ("pathfinding", "tiny_hanabi")
]


@pytest.mark.parametrize(("name", "players"), [(kind.short_name, None) for kind in HOSTED] + LARGEST)
def test_a_hosted_game_conforms(name, players, monkeypatch):
    monkeypatch.setattr("arena.games.openspiel.game._require_trial", lambda *_: None)
    game = OpenSpiel(name, players)
    # The first game is the one that a server plays as its trial.
    check_game(game, games=1 if players else 2)


@pytest.mark.parametrize(
    ("name", "reason"), [(name, why) for why, names in REFUSED.items() for name in names]
)
def test_any_other_is_refused(name, reason):
    assert reason in find_fault(name)


@pytest.mark.parametrize(
    "name", [kind.short_name for kind in HOSTED if load_rules(kind.short_name).by_points]
)
def test_a_game_that_is_played_out_for_its_points_soon_ends_on_defaults_alone(name):
    rules = load_rules(name)
    playback = Playback(new_state(rules))
    for step, prompts in islice(random_play(playback, rules.game.num_players(), (), Random(0)), 5000):
        play_step(playback, {side: next(each.known_actions) for side, each in prompts.items()} or step)
    assert playback.state.ending
