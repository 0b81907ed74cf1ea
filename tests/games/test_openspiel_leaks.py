"""No game of OpenSpiel's with hidden information tells a side another's secrets."""

import itertools
import random
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arena.games.conformance import play_step, random_play
from arena.games.openspiel.loading import load_rules
from arena.games.openspiel.secrets import SAFELY_NAMED
from arena.games.openspiel.state import OpenSpielState, new_state
from arena.games.snapshots import take_snapshot
from arena.games.steps import Playback
from arena.model import Side, sides_of
from tests.games.openspiel_games import HOSTED, pyspiel

HIDDEN = [kind.short_name for kind in HOSTED if kind.information == kind.Information.IMPERFECT_INFORMATION]
# These solo games draw nothing that they do not show, or hide only what is the same in every game.
NO_SECRETS = {"solitaire", "deep_sea", "coop_to_1p"}
WRAPPED = [
    "goofspiel(imp_info=True,num_cards=4)",
    "turn_based_simultaneous_game(game=goofspiel(num_cards=4))",
]
# One side has nothing kept from it: it is the sender or the smuggler, or it always moves first.
KNOWS_ALL = {"lewis_signaling": 0, "sheriff": 0, "coordinated_mp": 0, WRAPPED[1]: 0}
# One outcome or seed decides all sides' secrets at once. This finds each side's in the whole state.
DEALT_AT_ONCE = {
    "bargaining": r"P\d vals: (.*)",
    "bridge_uncontested_bidding": r"\w*\.\w*\.\w*\.\w*",
    "colored_trails": r"P[01] (chips: .*\n)",
    "negotiation": r"Agent \d util vec: .*",
}
# OpenSpiel can deal these anew in mid-game, keeping only what one side should know.
REDEALT = ["bargaining", "blackjack", "euchre", "gin_rummy", "hearts", "oh_hell"]
REDEALT += ["kuhn_poker(players=3)", "leduc_poker(players=3)", "bridge(use_double_dummy_result=False)"]


def random_steps(rules, dice, most):
    """The start of a random game. It stops before the last step, at which all may be shown."""
    playback, steps = Playback(new_state(rules)), []
    for step, _ in itertools.islice(random_play(playback, rules.game.num_players(), (), dice), most):
        play_step(playback, step)
        steps.append(step)
    return steps[:-1]


def told(rules, steps, side):
    """All that the side is told in these steps, and the state that they lead to. None if they are illegal."""
    playback, messages = Playback(new_state(rules)), []
    for step in [*steps, None]:
        if playback.steps.ending:
            return None
        acting = [None] if playback.awaits_chance else playback.steps.acting
        if side in acting:
            messages.append(playback.steps.prompt_for(side))
        if step is not None:
            if set(step) != set(acting) or any(step[each] not in choices(playback, each) for each in step):
                return None
            if result := play_step(playback, step).get(side):
                messages.append(result)
    return messages, playback.state.render()


def choices(playback, side):
    return list(playback.state.chance() if side is None else playback.steps.prompt_for(side).actions)


def other_histories(rules, steps, side, dice):
    """The steps with one outcome or another side's action changed, or with two outcomes exchanged."""
    playback = Playback(new_state(rules))
    for at, step in enumerate(steps):
        for actor in step.keys() - {side}:
            yield [*steps[:at], {**step, actor: dice.choice(choices(playback, actor))}, *steps[at + 1 :]]
        if None in step and at and None in steps[at - 1]:
            yield [*steps[: at - 1], step, steps[at - 1], *steps[at + 1 :]]
        play_step(playback, step)


def keeps_a_secret_from(rules, side):
    """Whether two different states are found in which the side is to act, and has been told the same."""
    dice = random.Random(0)
    for _ in range(100):
        steps = random_steps(rules, dice, 120)
        turns = [at for at, step in enumerate(steps) if side in step] or [len(steps)]
        steps = steps[: dice.choice([*turns[:3], turns[-1] if len(steps) < 9 else turns[0]])]
        messages, state = told(rules, steps, side)
        for other in other_histories(rules, steps, side, dice) if messages else ():
            if (seen := told(rules, other, side)) and seen[0] == messages and seen[1] != state:
                return True
    return False


@pytest.mark.parametrize("variant", sorted({*HIDDEN, *WRAPPED} - {*NO_SECRETS, *DEALT_AT_ONCE, "tarok"}))
def test_two_states_that_differ_in_a_secret_look_alike(variant):
    rules = load_rules(variant)
    sides = [side for side in sides_of(rules.game.num_players()) if side != KNOWS_ALL.get(variant)]
    assert [side for side in sides if not keeps_a_secret_from(rules, side)] == []


def test_a_game_that_showed_its_whole_state_would_be_caught(monkeypatch):
    monkeypatch.setattr("arena.games.openspiel.state._State._clean", lambda state, _: state.render())
    assert not keeps_a_secret_from(load_rules("kuhn_poker", 3), Side(2))


def first_views(variant, seed):
    """The whole state at the first turn, and each side's first observation, as text."""
    rules, state, views = load_rules(variant), None, {}
    playback = Playback(new_state(rules))
    for step, prompts in random_play(playback, rules.game.num_players(), (), random.Random(seed)):
        for side, prompt in prompts.items():
            state = state or playback.state.render()
            views.setdefault(side, "\n".join(map(str, prompt.observation.values())))
        if len(views) == rules.game.num_players():
            break
        play_step(playback, step)
    return state, views


@pytest.mark.parametrize(("variant", "secret"), DEALT_AT_ONCE.items())
def test_of_two_secrets_dealt_at_once_a_side_sees_its_own(variant, secret):
    compared = 0
    for seed in range(8):
        state, views = first_views(variant, seed)
        first, second = secrets = re.findall(secret, state)
        # A secret that another side happens to share may be seen as that side's.
        if state.count(first) == state.count(second) == 1 and len(views) > 1:
            compared += 1
            seen = [[each in views[side] for each in secrets] for side in sides_of(2)]
            assert seen == [[True, False], [False, True]]
    assert compared


def test_a_tarok_player_sees_only_its_own_cards():
    _, views = first_views("tarok", 0)
    hands = [view.splitlines()[-1].partition(";")[0].split(",") for view in views.values()]
    assert [len(hand) for hand in hands] == [16] * 3
    assert len({card for hand in hands for card in hand}) == 48


@pytest.mark.parametrize("variant", REDEALT)
def test_a_side_is_told_the_same_when_all_that_it_should_not_know_is_dealt_anew(variant):
    rules, dice, changed = load_rules(variant), random.Random(0), 0

    def prompt_in(raw):
        return OpenSpielState(replace(rules, game=game_starting_at(raw))).prompt()

    for number in range(3):
        raw = rules.game.new_initial_state()
        while not raw.is_terminal() and raw.move_number() < 100:
            if not raw.is_chance_node():
                sampler = pyspiel.UniformProbabilitySampler(number, 0.0, 1.0)
                other = raw.resample_from_infostate(raw.current_player(), sampler)
                changed += str(other) != str(raw)
                assert prompt_in(other) == prompt_in(raw)
            raw.apply_action(dice.choice(raw.legal_actions()))
    assert changed


def game_starting_at(raw):
    return SimpleNamespace(new_initial_state=lambda: raw, num_players=raw.num_players)


@pytest.mark.parametrize(
    "name", [kind.short_name for kind in HOSTED if kind.dynamics == kind.Dynamics.SIMULTANEOUS]
)
def test_a_sealed_action_shows_nowhere(name):
    rules = load_rules(name)
    playback, sides = Playback(new_state(rules)), rules.game.num_players()
    for step, _ in itertools.islice(random_play(playback, sides, (), random.Random(0)), 10):
        before, (*early, last) = take_snapshot(playback, sides), step.items()
        for side, action in early:
            assert playback.play(side, action) is None
            assert take_snapshot(playback, sides) == before
        playback.play(*last)


@pytest.mark.parametrize("variant", sorted(SAFELY_NAMED))
def test_where_a_hidden_game_names_actions_the_state_makes_no_difference(variant):
    rules, dice, names = load_rules(variant), random.Random(0), {}
    for _ in range(5):
        playback = Playback(new_state(rules))
        for step, prompts in random_play(playback, rules.game.num_players(), (), dice):
            for side, prompt in prompts.items():
                for number, name in zip(prompt.observation["action_ids"], prompt.actions, strict=True):
                    assert names.setdefault((side, number), name) == name
            play_step(playback, step)
