"""OpenSpiel's games: which are hosted, and what a player is told."""

import itertools
import random
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arena.games import Ending, IllegalAction, IllegalActions, Side, public_settings
from arena.games.conformance import check_game, play_step, random_play
from arena.games.openspiel import OpenSpiel, OpenSpielState
from arena.games.openspiel.game import MARKS
from arena.games.openspiel.loading import load_rules
from arena.games.openspiel.state import new_state
from arena.games.openspiel.trial import find_fault
from arena.games.steps import Playback
from arena.leagues.config import parse_leagues
from arena.model import SetupError

pyspiel = pytest.importorskip("pyspiel")


def state_after(variant, *numbers):
    """A player's action is given by OpenSpiel's number for it, and an outcome of chance by its place."""
    state = OpenSpielState(load_rules(variant))
    for number in numbers:
        if odds := state.chance():
            state.deal(list(odds)[number])
        else:
            prompt = state.prompt()
            state.apply(prompt.actions[prompt.observation["action_ids"].index(number)])
    return state


def view(state):
    """All that the side to act can find out."""
    with pytest.raises(IllegalAction) as refusal:
        state.apply("nonsense")
    prompt = state.prompt()
    return prompt, str(refusal.value), state.apply(prompt.actions[0])


@pytest.mark.parametrize("variant", ["connect_four", "go(board_size=5)", "leduc_poker", "phantom_ttt"])
def test_games_conform(variant):
    check_game(OpenSpiel(variant), games=4)


@pytest.mark.parametrize(
    "variant",
    [
        "pig(winscore=20)",
        "liars_dice",
        "turn_based_simultaneous_game(game=goofspiel(num_cards=3))",
        "goofspiel(players=3,num_cards=4)",
        "zerosum(game=negotiation())",
        "repeated_game(stage_game=matrix_pd(),num_repetitions=3)",
        "hanabi",
        "catch",
    ],
)
def test_other_kinds_of_game_pass_their_trial(variant):
    assert find_fault(variant) is None


@pytest.mark.parametrize(
    ("variant", "reason"),
    [
        ("mfg_garnet", "a mean-field game"),
        ("crossword", "does not list its actions"),
        ("zerosum", "Missing parameter game"),
        ("tarok(rng_seed=1)", "Arena draws a secret rng_seed"),
        ("hanabi(random_start_player=True)", "could not be replayed"),
        ("blotto(players=17,coins=2)", "the limit is 16"),
        ("efg_game(filename=game.efg)", "loads a file"),
        ("zerosum(game=bargaining(instances_file=x))", "loads a file"),
        ("Connect_4", "no game 'Connect_4' (did you mean connect_four?)"),
        ("go(", "Missing closing bracket"),
    ],
)
def test_an_unsuitable_game_has_its_reason(variant, reason):
    assert reason in find_fault(variant)


def test_a_hidden_game_needs_a_view_for_one_player(monkeypatch):
    real = pyspiel.load_game("kuhn_poker").get_type()
    kind = SimpleNamespace(**{name: getattr(real, name) for name in dir(real) if name[0] != "_"})
    kind.provides_observation_string = kind.provides_information_state_string = False
    monkeypatch.setattr(
        pyspiel, "load_game", lambda _: SimpleNamespace(get_type=lambda: kind, num_players=lambda: 2)
    )
    assert "no text for what one player sees" in find_fault("kuhn_poker(players=2)")


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("openspiel", "name one of OpenSpiel's games"),
        ("openspiel:go(size=9)", "Unknown parameter 'size'"),
        ("openspiel:connect_four(rows=0)", "trial game"),
    ],
)
def test_start_up_refuses_in_one_line_with_no_noise(game, reason, capfd):
    with pytest.raises(SetupError, match=reason) as refusal:
        parse_leagues({"leagues": {"x": {"game": game}}})
    assert "\n" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")


def test_start_up_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(SetupError, match=r"pip install '\.\[openspiel\]'$"):
        parse_leagues({"leagues": {"x": {"game": "openspiel:connect_four"}}})


def test_the_higher_return_wins():
    assert state_after("tic_tac_toe", 0, 3, 1, 4, 2).ending == Ending("game_over", Side.FIRST)
    assert state_after("tic_tac_toe", 0, 3, 1, 4, 8, 5).ending == Ending("game_over", Side.SECOND)
    assert state_after("tic_tac_toe", 0, 4, 8, 1, 7, 6, 2, 5, 3).ending == Ending("game_over")


def test_the_returns_are_the_points_where_the_margin_matters():
    assert state_after("kuhn_poker", 0, 0, 1, 1).ending == Ending("game_over", points=[-2, 2])
    assert state_after("kuhn_poker(players=3)", 0, 0, 0, 1, 1, 0).ending.points == (-2, 3, -1)


@pytest.mark.parametrize(
    ("by_points", "variants"),
    [
        (
            True,
            "kuhn_poker universal_poker 2048 blackjack hanabi hearts bridge skat matrix_pd yacht(players=1)",
        ),
        (True, "backgammon(scoring_type=full_scoring) goofspiel(returns_type=point_difference)"),
        (False, "chess backgammon goofspiel matrix_rps battleship maedn pig(players=4) quoridor(players=4)"),
    ],
)
def test_a_game_is_rated_by_points_where_they_matter(by_points, variants):
    assert [each for each in variants.split() if load_rules(each).by_points != by_points] == []


def test_a_league_sets_the_number_of_players():
    [league] = parse_leagues({"leagues": {"x": {"game": "openspiel:kuhn_poker", "players": 3}}})
    assert league.game.side_names == ("player0", "player1", "player2")
    assert league.game.default_rules == "average"
    assert public_settings(league.game) == {"variant": "kuhn_poker", "players": 3}


def test_settings_without_players_are_stored_as_they_were_released():
    assert public_settings(OpenSpiel("connect_four")) == {"variant": "connect_four"}


@pytest.mark.parametrize(
    ("variant", "players"),
    [("universal_poker", 6), ("hearts", 4), ("turn_based_simultaneous_game(game=goofspiel())", 3)],
)
def test_players_reaches_the_games_own_parameter(variant, players):
    assert load_rules(variant, players).game.num_players() == players


@pytest.mark.parametrize(
    ("variant", "players", "choice"), [("chess", 3, "2"), ("hanabi", 6, "2 to 5"), ("pig(players=3)", 4, "3")]
)
def test_a_number_of_players_that_a_game_cannot_have_is_refused(variant, players, choice):
    assert find_fault(variant, players) == f"it is a game for {choice}, and players is {players}"


def test_each_seed_gives_its_own_deal_and_no_player_is_told_it():
    def first_prompt(seed):
        state = new_state(load_rules("tarok"))
        state.deal(str(seed))
        state.deal(*state.chance())
        return repr(state.prompt())

    seed = 2**52 + 123_456_789
    assert first_prompt(seed) == first_prompt(seed) != first_prompt(seed + 1)
    assert "123456789" not in first_prompt(seed)
    assert not load_rules("stones_and_gems").perfect_information


def test_only_the_side_whose_simultaneous_action_is_illegal_is_refused():
    state = new_state(load_rules("matrix_rps"))
    with pytest.raises(IllegalActions) as refusal:
        state.step({Side(0): "Rock", Side(1): "Well"})
    assert list(refusal.value.reasons) == [Side(1)]
    state.step({Side(0): "Rock", Side(1): "Paper"})
    assert state.ending.winner is Side(1)


def test_moves_let_a_bot_follow_simultaneous_steps():
    rules = load_rules("goofspiel(num_cards=5)", 3)
    playback, copies = Playback(new_state(rules)), [rules.game.new_initial_state() for _ in range(3)]
    for step, prompts in random_play(playback, 3, (), random.Random(0)):
        for side, prompt in prompts.items():
            for move in prompt.observation["moves"]:
                if "ids" in move:
                    copies[side].apply_actions(move["ids"])
                else:
                    copies[side].apply_action(move["id"])
            assert str(copies[side]) == playback.state.render()
        play_step(playback, step)


@pytest.mark.parametrize(
    ("variant", "defaults"),
    [("hanabi", ("(Discard", "(Reveal")), ("colored_trails", ("Pass trade", "No Deal")), ("spades", ("3",))],
)
def test_a_side_that_is_out_does_no_needless_harm(variant, defaults):
    playback, played = Playback(new_state(load_rules(variant))), []
    for step, prompts in random_play(playback, 4, (), random.Random(0)):
        played += [prompt.default for prompt in prompts.values()]
        play_step(playback, {side: next(each.known_actions) for side, each in prompts.items()} or step)
    # Spades has a default only for its four bids.
    assert all(
        any(word in action for word in defaults) for action in played[: 4 if variant == "spades" else None]
    )


def test_moves_let_a_bot_follow_an_open_game_chance_included():
    state, dice = state_after("pig(winscore=30)"), random.Random(0)
    copies = [pyspiel.load_game("pig(winscore=30)").new_initial_state() for _ in Side]
    while not state.ending:
        if odds := state.chance():
            state.deal(dice.choice(list(odds)))
            continue
        prompt, copy = state.prompt(), copies[state.to_act]
        for move in prompt.observation["moves"]:
            copy.apply_action(move["id"])
        assert str(copy) == state.render()
        action, number = dice.choice(list(zip(prompt.actions, prompt.observation["action_ids"], strict=True)))
        state.apply(action)
        copy.apply_action(number)


def test_actions_that_share_a_name_are_told_apart():
    class Namesakes:
        def __getattr__(self, name):
            return getattr(inner, name)

        def action_to_string(self, _, number):
            return "corner" if number in (0, 2) else f"cell {number}"

    rules = load_rules("tic_tac_toe")
    inner = rules.game.new_initial_state()
    state = OpenSpielState(
        replace(rules, game=SimpleNamespace(new_initial_state=Namesakes, num_players=lambda: 2))
    )
    assert state.prompt().actions[:3] == ("corner #0", "cell 1", "corner #2")
    state.apply("corner #2")
    assert inner.history() == [2]


@pytest.mark.parametrize(("variant", "cards"), [("kuhn_poker", 3), ("leduc_poker", 6)])
def test_a_poker_player_sees_its_own_card_and_not_the_other(variant, cards):
    views = [[set() for _ in range(cards)] for _ in Side]
    for first, second in itertools.permutations(range(cards), 2):
        deal = (first, second - (second > first))
        views[0][first].add(repr(view(state_after(variant, *deal))))
        views[1][second].add(repr(view(state_after(variant, *deal, 1))))
    for by_own_card in views:
        assert [len(seen) for seen in by_own_card] == [1] * cards
        assert len(set.union(*by_own_card)) == cards


def test_a_phantom_mark_is_unseen_until_it_is_hit():
    assert len({repr(view(state_after("phantom_ttt", cell))[:2]) for cell in range(9)}) == 1
    assert "x" in state_after("phantom_ttt", 4, 4).prompt().observation["text"]


@pytest.mark.parametrize("variant", ["phantom_ttt", "dark_hex", "misere(game=dark_hex())"])
def test_the_opponents_failed_tries_are_not_counted_out(variant):
    assert view(state_after(variant, 4, 1)) == view(state_after(variant, 4, 4, 1))


def test_dark_chess_tells_nothing_of_a_move_out_of_sight():
    first_moves = load_rules("dark_chess").game.new_initial_state()
    pawn, knight = [state_after("dark_chess", first_moves.string_to_action(move)) for move in ("a3", "Na3")]
    assert all(action.isdecimal() for action in pawn.prompt().actions)
    assert view(pawn) == view(knight)


def after_moves(variant, moves):
    """The state and the last result. Moves are written as e2e4; in RBC each follows a sense."""
    state, twin, result = state_after(variant), load_rules(variant).game.new_initial_state(), None
    for move in moves.split():
        if "rbc" in variant:
            state.apply("0")
            twin.apply_action(0)
        number = twin.string_to_action(move)
        twin.apply_action(number)
        result = state.apply(str(number))
    return state, result


@pytest.mark.parametrize(
    ("variant", "moves", "other_moves"),
    [
        ("rbc", "a2b3", "a2a3"),
        ("misere(game=rbc())", "a2b3", "a2a3"),
        ("rbc", "pass a7a5 pass a5a4 a2a4", "pass a7a5 pass a5a4 a2a3"),
        ("kriegspiel", "a2b3 h2g3 a2a3", "a2a3"),
    ],
)
def test_two_moves_out_of_sight_look_alike(variant, moves, other_moves):
    assert after_moves(variant, moves)[0].prompt() == after_moves(variant, other_moves)[0].prompt()


@pytest.mark.parametrize(
    ("moves", "capture", "failure"), [("e2e4 d7d5 e4d5", "c", "-"), ("a2b3", "-", "i"), ("a2a3", "-", "-")]
)
def test_an_rbc_player_learns_what_came_of_its_move(moves, capture, failure):
    flags = after_moves("rbc", moves)[1]["text"].split()
    assert (flags[-3], flags[-1]) == (capture, failure)


def test_a_kriegspiel_player_keeps_its_own_illegal_tries():
    state, result = after_moves("kriegspiel", "a2b3")
    assert "Illegal move." in result["text"]
    assert "a2b3 Illegal move." in state.prompt().observation["information_state"]


def test_a_phantom_go_player_learns_of_its_capture():
    assert "1 stones were captured" in state_after("phantom_go(board_size=3)", 1, 0).apply("B a2")["text"]


def test_a_game_with_no_observation_string_answers_with_the_information_state():
    assert state_after("phantom_ttt_ir", 4).apply("o(1,1)") == {"information_state": "P1 ...\n.x.\n..."}


# In these a move is no mark on the diagram: the pieces have letters, or it takes several actions to score.
@pytest.mark.parametrize("name", sorted(MARKS.keys() - {"chess", "cursor_go", "dots_and_boxes"}))
def test_each_sides_moves_put_its_own_mark_on_the_diagram(name):
    state = state_after(name)
    for side in Side:
        before = state.render()
        while state.to_act is side:
            actions = state.prompt().actions
            state.apply(actions[len(actions) // 3])
        assert MARKS[name][side] in {
            new for old, new in zip(before, state.render(), strict=False) if old != new
        }
