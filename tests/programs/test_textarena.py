"""TextArena's games and agents, against the library's own loop."""

import json
import random
import select
import socket
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
import requests

from arena.local.terms import league_for
from arena.model import Side
from arena.programs.session import ProgramSession
from arena.referee import Referee
from arena.web.pages.games.frames import encode_frames
from arena_client.libraries.textarena import Adapter
from tests import needs
from tests.hosted import submit
from tests.local.commands import arena, journal_games
from tests.processes import ArenaServer, wait_until
from tests.programs.resuming import play_through_a_kill

ECHO = "tests.programs.text_games:Echo-v0"
CALLER = 'def agent(text):\n    assert "Texas" in text\n    return "[call]"\n'
BISECTOR = """
def agent(text):
    if "[Player]" not in text:
        return "[0]"  # The game allows one invalid move.
    low, high = 1, 20
    for line in text.partition("[Player]")[2].splitlines():
        if "higher" in line:
            low = (low + high) // 2 + 1
        elif "lower" in line:
            high = (low + high) // 2 - 1
    return f"[{(low + high) // 2}]"
"""


@pytest.fixture(autouse=True)
def library(monkeypatch):
    needs.package("textarena")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def league_of(name, **settings):
    return league_for({"game": f"textarena:{name}", **settings}, {}, for_play=True)


def play(league, agent, seed=0, leavers=()):
    """The referee of a whole game, in which `agent(side, text)` plays every side through the client."""
    referee = Referee(*league.terms, dice=random.Random(seed))
    bots = [Adapter(lambda text, side=side: agent(side, text), {}, Path(), "") for side in referee.sides]
    referee.set_up(0)
    for side in referee.sides:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    for side in leavers:
        referee.resign(Side(side), 0)
    with closing(ProgramSession(league.program, 20)) as session:
        while not referee.ending:
            assert len(referee.log) < 2000, "the game does not end"
            if question := referee.question:
                referee.answer(session.answer(question), 0)
                continue
            [side] = referee.clock.running
            bots[side].refused = referee.refusals.get(side, [None])[-1]
            bots[side].observe(referee.prompt(side).observation)
            referee.act(side, bots[side].act(None, None), 0)
    return referee


def own_loop(name, players, seed, actions, **settings):
    """What the library gives each player in turn, and its points."""
    random.seed(seed)
    env, given, is_over = import_module("textarena").make(name, **settings), [], False
    env.reset(num_players=players, seed=seed)
    for action in actions:
        assert not is_over
        given.append(env.get_observation())
        is_over, _ = env.step(action)
    assert is_over
    rewards, _ = env.close()
    return given, [rewards[side] for side in range(players)]


def messages_of(referee):
    frames = json.loads(encode_frames(referee.terms, referee.log, referee.ending))["frames"]
    return [message for frame in frames for message in frame["picture"].get("messages", ())]


@pytest.mark.parametrize(
    ("name", "players", "rules", "moves"),
    [
        ("KuhnPoker-v0", 2, "bayeselo", ["[check]", "[bet]", "[call]", "[fold]"]),
        ("GuessTheNumber-v0", 1, "average", [f"[{number}]" for number in range(22)]),
        # Its text ends with the latest board, so it does not only grow.
        ("TicTacToe-v0-train", 2, "bayeselo", [*"012345678"]),
        ("LiarsDice-v0", 4, "bayeselo", ["[call]", "[bid: 2, 3]", "[bid: 4, 5]", "[GAME] 𝄞 You win."]),
        ("SecretMafia-v0", 6, "average", [f"I suspect [{side}]" for side in range(6)]),
    ],
)
def test_texts_and_points_are_those_of_the_librarys_own_loop(name, players, rules, moves):
    league = league_of(name, **({"players": 4} if players == 4 else {}))
    assert (len(league.game.side_names), league.game.default_rules) == (players, rules)
    for seed in range(4):
        dice, given = random.Random(seed), []

        def agent(side, text, dice=dice, given=given):
            given.append((side, text))
            return dice.choice(moves)

        referee = play(league, agent, seed)
        actions = [action for side, action, _ in referee.actions if side is not None]
        assert own_loop(name, players, int(referee.actions[0].action), actions) == (
            given,
            list(referee.ending.points),
        )


def test_a_conversation_is_stored_once_and_says_who_was_told():
    referee = play(league_of("Poker-v0", players=4), lambda *_: "[call]")
    replies = [action for side, action, _ in referee.actions if side is None][1:]
    assert len(replies) > 100
    assert max(map(len, replies[-50:])) < 2 * max(map(len, replies[10:50]))
    messages = messages_of(referee)
    assert all(len(each["to"]) == 1 for each in messages if "Your hole" in each["text"])
    spoken = [(each["side"], each["text"], each["to"]) for each in messages if each["from"] != "Game"]
    assert spoken == [(side, action, None) for side, action, _ in referee.actions if side is not None]


@pytest.mark.parametrize(("name", "move"), [("Poker-v0", "[call]"), ("PublicGoodsGame-v0", "[5]")])
def test_the_others_play_to_the_end_without_a_side_that_is_out(name, move):
    referee = play(league_of(name, players=4), lambda *_: move, leavers=[1])
    assert referee.ending.reason == "game_over"
    assert referee.ending.places[1] == 4
    assert min(len(referee.steps[side]) for side in (0, 2, 3)) >= 5


@pytest.mark.parametrize(
    ("name", "players", "moves"),
    [
        ("Poker-v0", 4, ["[check]", "[call]", "[call]", "[call]"]),
        ("Poker-v0", 4, ["?"] * 4),
        ("Poker-v0", 2, ["?", "[call]"]),
        ("PublicGoodsGame-v0", 4, ["?"] * 4),
        ("Countdown-v0", 1, ["?"]),
    ],
)
def test_invalid_moves_that_the_library_mishandles_end_in_a_loss(name, players, moves):
    referee = play(league_of(name, players=players), lambda side, _: moves[side])
    assert referee.ending.points[0] == -1
    assert len(referee.steps[0]) < 30
    assert all(
        points > -1 for points, move in zip(referee.ending.points, moves, strict=True) if move == "[call]"
    )


def test_long_and_strange_text_cannot_void_a_game_or_fill_it():
    def agent(side, text):
        return "Sorry." if text.endswith("under 200 bytes.") else "\x01\x1b" * 14_000

    referee = play(league_of(ECHO, players=16), agent)
    assert (referee.ending.reason, referee.out) == ("game_over", {})
    assert [step.action[:2] for step in referee.steps[0]] == ["\x01\x1b", "So", "So"]


def test_an_action_that_the_library_fails_on_is_refused():
    def agent(side, text):
        return "[fold]" if text.endswith("failed on that action.") else f"[raise {'9' * 60_000}]"

    referee = play(league_of("Poker-v0", settings={"num_rounds": 1}), agent)
    assert (list(referee.ending.points), referee.out) == ([-1, 1], {})


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("Poker", [], "Try Poker-v0"),
        ("Poker-v0", ["players=16"], "Check `players`"),
        ("Poker-v0", ["settings={hands=1}"], "Check `settings`"),
        ("Poker-v0-raw", [], "without -raw"),
        ("Briscola-v0", ["players=4"], "Set `players` to 2"),
        ("Debate-v0", [], "judged by a language model"),
        ("CharacterConclave-v0", [], "fails in TextArena (TypeError"),
    ],
)
def test_a_game_that_cannot_work_is_refused_with_the_remedy(tmp_path, name, options, words):
    options = [f"--set={each}" for each in options]
    assert words in "".join(arena(tmp_path, "check-game", f"textarena:{name}", *options, status=1))


def test_a_game_that_cannot_work_without_the_network_does_not_reach_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        option = f"--set=settings={{port={server.getsockname()[1]}}}"
        assert "uses the network" in "".join(
            arena(tmp_path, "check-game", f"textarena:{ECHO}", option, status=1)
        )
        assert not select.select([server], [], [], 0)[0]


def test_commands_play_the_starter_against_an_agent_of_the_librarys_class(tmp_path, launch):
    game = "--game", "textarena:IteratedRockPaperScissors-v0"
    assert launch("arena-bot", "new", "starter.py", *game).wait(60) == 0
    (tmp_path / "rock.py").write_text(
        "import textarena\nclass Rock(textarena.Agent):\n"
        "    def __call__(self, observation):\n        return '[rock]'\n"
    )
    arena(tmp_path, "match", "starter.py", "rock.py", *game, "--games", "2")
    games = journal_games(tmp_path / "arena-matches" / "match-001")
    moves = [[action for side, action, _ in game["actions"] if side is not None] for game in games]
    assert [(len(each), each.count("[rock]") >= 9) for each in moves] == [(18, True)] * 2


def test_commands_host_an_agent(tmp_path):
    needs.program("bwrap")
    config = '[leagues.rbc]\ngame = "textarena:GuessTheNumber-v0"\nbots = "hosted"\n'
    with ArenaServer(tmp_path / "data", config + "rush_games = 1") as server:
        server.register("ada", "password")
        submit(server, ("ada", "password"), BISECTOR)
        url = f"{server.url}/api/v1/leagues/rbc/games/1/file"
        assert wait_until(lambda: requests.get(url, timeout=30).json().get("points")) == [1]


@pytest.mark.parametrize(
    ("name", "players", "source"),
    [("GuessTheNumber-v0", 1, BISECTOR), ("Poker-v0", 3, CALLER)],
    ids=["solo", "three"],
)
def test_commands_resume_a_killed_game(tmp_path, launch, name, players, source):
    league = f'game = "textarena:{name}"\nplayers = {players}'
    game = play_through_a_kill(tmp_path, launch, league, source, players)
    actions = [each["action"] for each in game["actions"] if each["side"]]
    assert game["reason"] == "game_over"
    assert game["points"] == own_loop(name, players, int(game["actions"][0]["action"]), actions)[1]
