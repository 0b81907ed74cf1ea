"""`arena view` and `arena debug`."""

import random
import re
import shutil
from functools import partial

import pytest
import requests
from playwright.sync_api import expect
from reconchess.bots.random_bot import RandomBot

from arena.games.record import write_file
from arena.local.saved_game import SavedGame
from arena.local.terms import league_for
from arena.model import SIDES, Ending, Reason, SetupError, Side
from arena.referee import Referee
from arena.review.feeding import GameFeeder
from arena.review.finding import find_game
from arena_client.driver import LoadedBot
from arena_client.rbc.player_driver import PlayerDriver
from tests import browser, needs
from tests.local.commands import arena, bot, started

CHATTY = """\
print("<b>thought", self.turns)
if self.turns == 3: raise KeyError("third")
return random.choice(actions)"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A folder with one game, in which `mine.py` is White against an engine and crashes at its third move."""
    folder = tmp_path_factory.mktemp("review")
    (folder / "mine.py").write_text(bot(CHATTY))
    engine = f"uci:sh -c 'echo warming up >&2; exec {needs.program('stockfish')}' go.nodes=1"
    _, errors = arena(
        folder, "match", "mine.py", engine, "--games", "1", "--clock", "600", "--name-b", "fish"
    )
    assert "[B] warming up" in errors
    return folder


def test_the_viewer_shows_output_beside_the_step_that_wrote_it(played):
    with started(played, "view", "--no-browser") as process:
        address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
        assert requests.get(address, headers={"Host": "elsewhere.test"}, timeout=30).status_code == 403
        assert requests.get(address + "games/2", timeout=30).status_code == 404
        assert '[White "A-mine"]' in requests.get(address + "games/1/file", timeout=30).text
        with browser.chromium() as chromium, browser.new_page(chromium) as page:
            page.goto(address)
            page.get_by_role("link", name="Game 1").click()
            page.locator("#moves a[data-step='3']").click()
            expect(page.locator("#output [aria-current] pre")).to_have_text("<b>thought 2")
            page.keyboard.press("End")
            expect(page.locator("#output [aria-current]").first).to_contain_text("KeyError: 'third'")
            browser.assert_usable(page)


def test_a_game_is_fed_back_with_its_seed_and_a_debugger_stops_in_the_bot(played):
    game = "arena-matches/match-001/game-1.pgn"
    out, errors = arena(played, "debug", "mine.py", game, "--pdb", typed="p self.turns * 111\nc\n", status=1)
    assert "now chooses" not in out
    assert "crashed at action 3" in errors
    assert "333" in out

    (played / "mended.py").write_text(bot("if self.turns == 2: breakpoint()\nreturn 'a1a1'"))
    shutil.copy(played / game, played / "downloaded.pgn")
    out, _ = arena(played, "debug", "mended.py", "downloaded.pgn", typed="p self.turns * 111\nc\n")
    assert "takes the place of A-mine" in out
    assert "222" in out
    assert "Action 3 (step 5): the game ended here, and the bot now chooses an illegal action" in out
    assert "differently in 3 of 3 actions" in out


def random_game(settings, actions=30):
    league, dice = league_for({"clock": "60+1", **settings}, {}), random.Random(1)
    referee = Referee(*league.terms, dice)
    referee.set_up(1)
    for side in SIDES:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    for now in range(actions):
        if not referee.ending:
            referee.run_clock(now)
            referee.act(
                referee.state.to_act, dice.choice(referee.prompt(referee.state.to_act).actions), now + 0.5
            )
    ending = referee.ending or Ending(Reason.TIME, referee.state.to_act.other)
    return league, SavedGame(1, ("ada", "bob"), ("60+1", "60+1"), referee.actions, ending)


@pytest.mark.parametrize("name", ["rbc", "chess", "chess960", "book", "openspiel:backgammon"])
def test_a_downloaded_file_gives_the_game_back(tmp_path, name):
    (tmp_path / "book.pgn").write_text("1. e4 e5 2. Nf3 *")
    variants = {"chess960": {"chess960": True}, "book": {"book": str(tmp_path / "book.pgn")}}
    league, saved = random_game({"game": "chess", **variants[name]} if name in variants else {"game": name})
    (file := tmp_path / "file").write_text(text := write_file(league.game, saved.record).text)
    find = partial(find_game, str(file), {}, lambda: league.game_name)
    [read] = find().games
    assert (read.names, read.ending) == (saved.names, saved.ending)
    kept = slice(2 if name == "rbc" else 3)  # reconchess's format has no times.
    assert [played[kept] for played in read.actions] == [played[kept] for played in saved.actions]
    for damaged in ("", "\0\xff", "[" * 100_000, text[: len(text) // 2] + " Ke9 Qxe8 ]", text * 2):
        file.write_text(damaged)
        with pytest.raises(SetupError, match=r"Cannot read a game|is not a game"):
            find()


def test_a_reconchess_player_is_told_what_happened_and_not_what_it_now_chooses():
    league, saved = random_game({"game": "rbc"})
    told, ends = [], []

    class Passer(RandomBot):
        def choose_move(self, move_actions, seconds_left):
            return move_actions[0]

        def handle_move_result(self, requested_move, *_):
            told.append(requested_move.uci() if requested_move else "pass")

        def handle_game_end(self, winner_color, win_reason, game_history):
            ends.append(game_history.get_white_player_name())

    choices = list(
        GameFeeder(league, saved, Side.FIRST).feed(LoadedBot("rbc", lambda: PlayerDriver(Passer())))
    )
    own = [played.action for played in saved.actions if played.side is Side.FIRST]
    assert [choice.played for choice in choices if choice.played] == own
    assert told == own[1::2] != [choice.chosen for choice in choices[1::2]]
    assert ends == ["ada"]
