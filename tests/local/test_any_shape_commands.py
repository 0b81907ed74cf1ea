"""Matches and tournaments in games that have not two sides in turn."""

import json

import pytest

from tests.games.tiny import install_tiny_games
from tests.local.commands import arena, journal_games

BOT = """
import time
from arena_client import Bot

class Scripted(Bot):
    def observe(self, observation):
        print("observed")

    def act(self, observation, actions):
        {}

    def end(self, score, reason):
        print("ended", self.side_number, score, reason, self.points, self.places)
"""
BODIES = {
    "three": "return 3",
    "learner": "print(self.refused); return 1 if self.refused else 'seven'",
    "stubborn": "return 1 if observation['lots'] == 3 else {'bid': 99}",
    "slow": "time.sleep(0.25); return 2",
    "hung": "time.sleep(600)",
    "taker": "return 'take'",
    "picky": "return 'take' if observation['roll'] > 0 else 'leave'",
    "stayer": "return 'stay'",
    "folder": "return 'fold'",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    (tmp_path / "bots").mkdir()
    for name, body in BODIES.items():
        (tmp_path / "bots" / f"{name}.py").write_text(BOT.format(body))
    return tmp_path


def play(folder, command, bots, *options, status=0):
    sources = [f"bots/{name}.py" for name in bots.split()]
    return arena(folder, command, *sources, *" ".join(options).split(), status=status)


def match_games(folder):
    return sorted(journal_games(folder / "arena-matches/match-001"), key=lambda game: game["number"])


def test_a_refused_bot_is_asked_again_and_the_third_refusal_puts_it_out(folder):
    out, errors = play(folder, "match", "three learner stubborn", "--game sealed_bids --games 3")
    assert [line.split()[:5] for line in out.splitlines() if line[1:3] == "  "] == [
        ["A", "3.00", "3", "0", "0"],
        ["B", "0.00", "0", "3", "0"],
        ["C", "0.00", "0", "0", "3"],
    ]
    assert "C went out of 3 games: illegal action 3." in out
    assert "C had too many actions refused: Bid a number from 0 to 8." in errors
    assert "[B, game 1] Bid a number from 0 to 9." in errors
    assert errors.count("[B, game 1] observed") == 3
    assert "[B, game 1] ended 1 0.5 sold_out [3.0, 0.0, 0.0] [1, 2, 3]" in errors
    assert "[C, game 1] ended 2 0.0 illegal_action None None" in errors

    out, _ = arena(folder, "debug", "bots/stubborn.py", "arena-matches/match-001/game-1.json")
    assert "against A-three and B-learner and came 3rd, having scored 0 (illegal action)" in out
    assert 'Action 2 (step 2): the game ended here, and the bot now chooses {"bid": 99}.' in out
    assert "differently in 1 of 2 actions" in out
    (folder / "copy.json").write_bytes((folder / "arena-matches/match-001/game-1.json").read_bytes())
    out, _ = arena(folder, "debug", "bots/three.py", "copy.json", "--game=sealed_bids", "--side=A-three")
    assert "the same in all 3 actions" in out


def test_sides_that_act_at_once_are_each_charged_only_their_own_time(folder):
    options = "--game sealed_bids --games 1 --set lots=2 --clock 1.5"
    play(folder, "match", "slow hung three slow", options)
    [game] = match_games(folder)
    assert game["ending"]["out"] == {"1": "time"}
    assert game["ending"]["places"] == [2, 4, 1, 2]
    slow, _, quick, last = (
        sum(took for each, _, took in game["actions"] if each == side) for side in range(4)
    )
    assert quick < 0.25
    assert min(slow, last) >= 0.5


def test_a_solo_game_gives_every_bot_the_same_seeds(folder):
    out, _ = play(folder, "match", "taker picky", "--game solo --games 16 --seed 1 --quiet")
    seeds = [game["actions"][0][1] for game in match_games(folder)]
    assert seeds[::2] == seeds[1::2]
    assert len(set(seeds)) == 8
    assert "Ranked by mean points, over 16 games." in out
    assert "B leads A by" in out


@pytest.mark.parametrize(
    ("bots", "options", "complaint"),
    [
        ("stayer folder", "--game high_card", "High card has 3 sides, so name 3 bots, and not 2."),
        ("three three", "--game sealed_bids --set players=4", "has 4 sides"),
        ("three three three", "--game sealed_bids --sprt", "An SPRT needs a game of two sides"),
        ("taker", "--game solo --max-moves 3", "need a game that one of two sides wins"),
        ("three three", "--name-c x", "there is no bot C"),
    ],
)
def test_a_match_that_does_not_suit_the_game_is_refused(folder, bots, options, complaint):
    assert complaint in play(folder, "match", bots, options, status=1)[1]
    assert not (folder / "arena-matches").exists()


def test_a_tournament_of_three_sides_goes_ahead_without_a_bot_that_does_not_load(folder):
    (folder / "bots/broken.py").write_text("import nothing_of_the_kind")
    options = "--game high_card --games 6 --seed 1 --quiet --out out --format json"
    out, _ = play(folder, "tournament", "stayer folder stayer broken", options)
    status = json.loads(out)
    assert (status["sides"], status["by_points"], status["state"]) == (3, True, "finished")
    assert [each["name"] for each in status["standings"]][2:] == ["folder", "broken"]
    games = journal_games(folder / "out")
    for game in games:
        assert game.get("absent", []) == [side for side, name in enumerate(game["names"]) if name == "broken"]
    assert any("absent" in game for game in games)
    assert len({tuple(action for _, action, _ in game["actions"][:3]) for game in games}) <= len(games) / 3
    assert "mean" in (folder / "out/standings.csv").read_text().splitlines()[0]
    again, _ = play(folder, "tournament", "stayer folder stayer broken", options)
    assert json.loads(again)["standings"] == status["standings"]
    assert journal_games(folder / "out") == games


def test_an_sprt_where_points_count_shows_the_points_too(folder):
    pytest.importorskip("pyspiel")
    for name, index in ("bettor", -1), ("passer", 0):
        (folder / f"bots/{name}.py").write_text(
            "from arena_client import Bot\n"
            f"class Mine(Bot):\n    def act(self, observation, actions): return actions[{index}]"
        )
    out = play(folder, "match", "bettor passer", "--game openspiel:kuhn_poker --sprt --games 2")[0]
    assert "A averaged 1.00 a game" in out
