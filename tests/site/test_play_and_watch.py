"""Humans play, and spectators watch, in Chromium."""

import json
import re
import signal
from contextlib import ExitStack
from itertools import count
from urllib.parse import quote

import pytest
import requests
from playwright.sync_api import expect

from tests.browser import assert_usable, new_page
from tests.games.own_game import expose_example
from tests.latency import slow_link
from tests.processes import ArenaServer

CONFIG = """
[leagues.rbc]
house_bots = ["random"]
turn_limit = 2
games_to_list = 1
[leagues.blind]
game = "rbc"
[leagues.open]
game = "chess"
book = "book.epd"
[leagues.late]
game = "chess"
book = "late.epd"
[leagues.fischer]
game = "chess"
chess960 = true
book = "fischer.epd"
clock = "2/600"
[leagues.four]
game = "openspiel:connect_four"
[leagues.diagram]
game = "openspiel:breakthrough"
[leagues.poker]
game = "openspiel:kuhn_poker"
rules = "bayeselo"
[leagues.pig]
game = "pig"
goal = 1
[leagues.hasty]
game = "openspiel:connect_four"
clock = "1"
take_seconds = 3
"""
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}
LANDSCAPE = {"viewport": {"width": 667, "height": 340}, "has_touch": True}
_numbers = count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pytest.importorskip("pyspiel")
    folder = tmp_path_factory.mktemp("play")
    (folder / "book.epd").write_text("7k/P5pp/8/8/8/8/1P6/4K2R w K -\n")
    (folder / "late.epd").write_text("r3k3/8/8/8/8/8/8/4K2R b Kq - 0 23\n")
    (folder / "fischer.epd").write_text("rk4r1/pppppppp/8/8/8/8/PPPPPPPP/RK4R1 w GAga -\n")
    with pytest.MonkeyPatch.context() as patch:
        paths = []
        patch.setattr(patch, "syspath_prepend", lambda path: paths.append(str(path)))
        expose_example(folder, patch)
        patch.setenv("PYTHONPATH", ":".join(paths))
        with ArenaServer(folder, CONFIG) as server:
            yield server


class Human:
    """A page, and everything that its sockets have been sent."""

    def __init__(self, page, name):
        self.page = page
        self.name = name
        self.heard = []
        self.hint, self.news = page.locator("#hint"), page.locator("#news")
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: self._hear(text)))

    def _hear(self, text):
        if text != '{"type":"pong"}':
            self.heard.append(text)

    def square(self, name):
        return self.page.locator(f"[data-square={name}]")

    def squares(self, mark):
        marked = self.page.locator(f".squares > .{mark}")
        return sorted(marked.evaluate_all("cells => cells.map(cell => cell.dataset.square)"))

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def click(self, *squares):
        for square in squares:
            self.square(square).click()

    def double_tap(self, control):
        """The second tap comes when the first has been answered, and is a little to one side."""
        control.tap(trial=True)
        box, finger = control.bounding_box(), self.page.touchscreen
        # Nothing leaves the page meanwhile, so that a busy machine cannot part the two taps.
        self.page.evaluate("remove = Element.prototype.remove; Element.prototype.remove = () => {}; 0")
        finger.tap(box["x"] + 20, box["y"] + 15)
        self.page.wait_for_timeout(350)
        finger.tap(box["x"] + 25, box["y"] + 18)
        self.page.evaluate(
            "Element.prototype.remove = remove;"
            "document.querySelectorAll('.tap-cover').forEach(cover => cover.remove())"
        )

    def sense(self, square):
        expect(self.hint).to_contain_text("Sense")
        self.click(square) if square else self.press("Skip sensing")
        expect(self.hint).to_contain_text("Move")

    def sees(self, square, piece):
        expect(self.square(square)).to_have_attribute("data-piece", piece)

    def resign(self):
        self.press("Resign")
        self.press("Yes, resign")


@pytest.fixture
def arrive(chromium, server):
    """Signs a new account up and opens a league's play page, as someone who knows the game."""
    with ExitStack() as stack:

        def arrive(league, base_url=server.url, **options):
            page = stack.enter_context(new_page(chromium, base_url=base_url, **options))
            human = Human(page, f"<i>{next(_numbers)}&amp;")
            page.request.post(
                "/sign-up", form={"username": human.name, "password": "password"}, max_redirects=0
            )
            page.context.add_init_script(f"localStorage.setItem('arena introduced {league}', 'true')")
            page.goto(f"/leagues/{league}/play")
            expect(page.locator("#lobby")).to_be_visible()
            return human

        yield arrive


@pytest.fixture(scope="module")
def slow(server):
    """The server's address across 200 ms of latency."""
    with slow_link(server.url) as link:
        yield link.url


def challenge(sender, receiver, side):
    sender.page.get_by_label("Opponent", exact=True).fill(receiver.name)
    sender.page.get_by_label("Your side").select_option(side)
    sender.press("Challenge")
    expect(receiver.page.locator("#offer")).to_contain_text(f"{sender.name} (human) challenges you")
    receiver.press("Accept")
    # The game has no public page until the server has heard that.
    for human in (sender, receiver):
        expect(human.page.locator("#game")).to_be_visible()
    return sender.page.locator("#replay").get_attribute("href")


def test_a_newcomer_signs_up_and_plays_a_ranked_game_against_a_house_bot(page, server):
    human = Human(page, "newcomer")
    page.goto(f"{server.url}/leagues/rbc/play")
    page.locator("main a[href^='/sign-up']").click()
    page.locator("[name=username]").fill(human.name)
    page.locator("[name=password]").fill("password")
    page.keyboard.press("Enter")
    human.press("Play ranked")
    expect(page.get_by_role("dialog")).to_contain_text("cannot see the enemy's pieces")
    assert_usable(page)
    assert not any('"offer"' in text for text in human.heard)
    human.press("Got it")

    human.sense("e7")
    is_white = "white" in page.locator("#side").inner_text()
    knight, target = ("g1", "f3") if is_white else ("g8", "f6")
    human.press("Mark a queen")
    human.click("a5" if is_white else "a4")
    page.reload()
    expect(human.hint).to_contain_text("Move")
    assert human.squares("guessed") == ["a5" if is_white else "a4"]
    assert len(human.squares("sensed")) == 9
    human.square(knight).drag_to(human.square(target))
    human.sees(target, "N" if is_white else "n")
    human.sense(None)
    human.press("Pass")

    expect(human.hint).to_have_text("Draw")
    expect(page.locator("#rating")).to_contain_text(re.compile(r"Your rating is .*number \d"))
    assert [row["kind"] for row in server.standings() if row["name"] == human.name] == ["human"]
    human.press("Play again")
    human.sense(None)
    human.press("Resign")
    human.press("Keep playing")
    human.resign()
    expect(human.hint).to_have_text("You lost")
    # Everyone's results move a fitted rating, so no change is put down to this game.
    expect(page.locator("#rating")).to_contain_text(re.compile(r"Your rating is −?\d+\. "))


def test_a_double_click_and_two_rematches_that_cross_each_make_one_game(arrive):
    ada, bo = arrive("four"), arrive("four")
    ada.page.reload()
    ada.page.get_by_role("button", name=bo.name).evaluate("button => { button.click(); button.click(); }")
    bo.press("Accept")
    expect(bo.page.locator("#game")).to_be_visible()
    ada.resign()
    ada.press("Rematch")
    expect(bo.page.locator("#offer")).to_be_visible()
    bo.press("Rematch")
    expect(bo.page.locator("#offer")).to_be_hidden()
    bo.resign()
    expect(ada.hint).to_have_text("You won")
    for human in (ada, bo):
        assert (
            len(
                {
                    message["game"]
                    for message in map(json.loads, human.heard)
                    if "game" in message and message["type"] != "welcome"
                }
            )
            == 2
        )
        expect(human.page.locator("#problem")).to_be_hidden()


def test_secrets_are_kept_until_the_game_becomes_a_replay(arrive, page, server):
    white, black, spectator = arrive("blind"), arrive("blind", **PHONE), Human(page, "")
    address = challenge(white, black, "white")
    expect(white.hint).to_contain_text("Sense")
    responses = []
    page.on("response", lambda response: responses.append(response.url))
    page.goto(server.url + address)
    assert_usable(page)

    white.square("a1").hover()
    assert white.squares("aimed") == ["a1", "a2", "b1", "b2"]
    white.square("e2").focus()
    for key in ["ArrowUp"] * 5 + ["Enter"]:
        white.page.keyboard.press(key)
    white.sees("e8", "k")
    expect(white.hint).to_contain_text("Move")
    for key in ["ArrowDown"] * 2 + ["n"] + ["ArrowDown"] * 3 + ["Enter", "ArrowUp", "ArrowUp", "Enter"]:
        white.page.keyboard.press(key)
    white.sees("e4", "P")
    assert (white.squares("guessed"), len(white.squares("remembered"))) == (["e5"], 6)

    expect(black.hint).to_contain_text("Sense")
    black.square("a2").tap()
    assert (len(black.squares("aimed")), black.squares("sensed")) == (6, [])
    black.square("a2").tap()
    black.sees("a1", "R")
    expect(black.hint).to_contain_text("Move")
    black.square("d7").tap()
    black.square("c6").tap()
    expect(black.news).to_contain_text("nothing moved")
    expect(page.locator("#turn")).to_have_text("2")

    white.sense("e5")
    assert white.squares("guessed") == []
    white.click("d1", "h5")
    black.sense(None)
    black.press("Pass")
    white.sense("f7")
    white.click("h5", "e8")
    expect(white.news).to_have_text("Your move stopped on f7. You captured a piece on f7.")
    expect(black.news).to_contain_text("Your pawn on f7 was captured.")
    assert black.squares("capture") == ["f7"]
    assert_usable(black.page)

    told = [json.loads(text) for text in black.heard]
    seen = [each["result"]["seen"] for each in told if "seen" in each.get("result", ())]
    assert [sorted(window) for window in seen] == [["a1", "a2", "a3", "b1", "b2", "b3"], []]
    assert not re.search('e2e4|d1h5|h5f7|"Q"|fen|text|opponent_seconds', "".join(black.heard))
    expect(page.locator("#turn")).to_have_text("3")
    assert [json.loads(text) for text in spectator.heard] == [{"type": "turn", "turn": n} for n in (1, 2, 3)]
    assert [url for url in responses if "/static/" not in url] == [server.url + address]

    black.sense(None)
    black.press("Pass")
    white.sense(None)
    white.click("f7", "e8")
    expect(white.hint).to_have_text("You won")
    black.sees("e8", "Q")
    expect(page.get_by_role("heading")).to_contain_text(f"{white.name} won")
    spectator.sees("e8", "Q")

    page.keyboard.press("Home")
    spectator.sees("e2", "P")
    page.keyboard.press("ArrowRight")
    assert spectator.squares("sensed") == [file + rank for file in "def" for rank in "678"]
    page.get_by_role("link", name="h5e8 → h5f7×").click()
    expect(page.locator(".arrows g")).to_have_count(2)
    spectator.press("Black's view")
    expect(page).to_have_url(re.compile("#step=10&view=black$"))
    page.reload()
    spectator.sees("a1", "R")
    for square in ("f7", "e4", "e1"):
        spectator.sees(square, "")
    assert_usable(page)
    file = page.get_by_role("link", name="Download").get_attribute("href")
    assert requests.get(server.url + file, timeout=30).json()["white_name"] == white.name


def test_an_open_game_moves_on_screen_through_a_restart_and_a_second_tab(arrive, page, server):
    white, black, spectator = arrive("open"), arrive("open", **PHONE), Human(page, "")
    address = challenge(white, black, "white")
    black.sees("a7", "P")
    page.goto(server.url + address)
    expect(page.locator("#seat-0 .clock.running")).to_be_visible()
    expect(white.hint).to_have_text("Your move")
    white.click("e1", "g1")
    spectator.sees("f1", "R")
    expect(page.locator("#seat-1 .clock.running")).to_be_visible()
    expect(white.page.locator(".far .clock.running")).to_be_visible()

    server.stop()
    expect(black.page.get_by_role("status")).to_contain_text("Disconnected")
    expect(black.hint).to_have_text("Reconnecting…")
    server.start()
    expect(black.square("h7")).to_have_class(re.compile("movable"))
    second = Human(black.page.context.new_page(), black.name)
    second.page.goto("/leagues/open/play")
    expect(black.page.get_by_text("You are playing in another tab")).to_be_visible()
    second.sees("f1", "R")
    black.page.bring_to_front()
    black.press("Play here instead")
    expect(second.page.get_by_text("You are playing in another tab")).to_be_visible()
    second.page.close()

    expect(black.hint).to_have_text("Your move")
    start, end = [black.square(name).bounding_box() for name in ("h7", "h6")]
    finger = black.page.context.new_cdp_session(black.page)
    for kind, box in [("touchStart", start), ("touchMove", end), ("touchEnd", None)]:
        points = [{"x": box["x"] + 20, "y": box["y"] + 20}] if box else []
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(white.hint).to_have_text("Your move")
    white.click("a7", "a8")
    white.press("Promote to knight")
    spectator.sees("a8", "N")
    expect(page.locator("#moves a")).to_have_text(
        [re.compile(f"^{san}") for san in ("set-up", "O-O", "h6", "a8=N")]
    )
    black.resign()
    expect(page.get_by_role("heading")).to_contain_text("resignation")


def test_waiting_is_explained_and_can_be_cancelled_and_a_challenge_declined(arrive):
    ada, bo = arrive("four"), arrive("four")
    ada.press("Play ranked")
    expect(ada.page.locator("#waiting")).to_contain_text("Nobody else is here")
    ada.press("Cancel")
    bo.press("Play ranked")
    expect(bo.page.locator("#waiting")).to_contain_text("Nobody else is here")
    bo.press("Cancel")
    ada.page.goto(f"/leagues/four/play?challenge={quote(bo.name + 'x')}")
    ada.press("Challenge")
    expect(ada.page.locator("#problem")).to_contain_text("is not connected")
    ada.press(f"{bo.name} human")
    bo.press("Decline")
    expect(ada.news).to_have_text(f"{bo.name} declined the challenge.")
    ada.press("Back")

    challenge(ada, bo, "player0")
    ada.press("x0")
    expect(bo.page.locator("#side")).to_contain_text("you are yellow")
    expect(bo.news).to_have_text("Last move: x0.")
    discs = bo.page.locator(".picture:visible circle:not(.playable)")
    expect(discs).to_have_count(1)
    assert_usable(bo.page)
    bo.page.get_by_role("button", name="o0").focus()
    for key in ("ArrowRight", "Enter"):
        bo.page.keyboard.press(key)
    expect(ada.news).to_have_text("Last move: o1.")
    for human, action in [(ada, "x0"), (bo, "o1")] * 2 + [(ada, "x0")]:
        human.press(action)
    expect(bo.hint).to_have_text("You lost")
    expect(bo.news).to_have_text("The game is over.")
    bo.page.get_by_role("link", name="Replay").click()
    expect(bo.page.locator("#caption")).to_contain_text("The start")
    bo.page.keyboard.press("End")
    expect(discs).to_have_count(7)
    colors = discs.evaluate_all("all => all.map(disc => disc.style.fill)")
    assert colors == ["var(--color-red)"] + ["var(--color-red)", "var(--color-yellow)"] * 3


def test_a_card_game_shows_a_player_only_its_own_view(arrive):
    ada, bo = arrive("poker"), arrive("poker")
    challenge(ada, bo, "player0")
    expect(ada.page.locator(".text-board")).to_contain_text(re.compile(r"information state: \d"))
    assert_usable(ada.page)
    ada.press("Bet")
    expect(bo.hint).to_have_text("Your turn")
    assert not any("text" in json.loads(text) for text in ada.heard + bo.heard)
    bo.press("Pass")
    expect(ada.hint).to_have_text("You won")


def test_an_organisers_own_game_is_played_with_buttons(arrive):
    ada, bo = arrive("pig"), arrive("pig")
    challenge(ada, bo, "first")
    expect(bo.page.locator(".text-board")).to_have_text("0 to 0, with 0 at stake")
    ada.press("roll")
    # Any roll but a 1 reaches this league's goal.
    expect(bo.hint).to_have_text(re.compile("You lost|Your turn"))


def test_a_diagram_in_text_shows_the_last_move_and_whose_marks_are_whose(arrive):
    ada, bo = arrive("diagram"), arrive("diagram")
    challenge(ada, bo, "player0")
    ada.page.locator(".actions button").first.click()
    expect(bo.page.locator("#side")).to_contain_text("you are w")
    expect(bo.page.locator(".text-board mark")).to_have_text([".", "b"])


def test_a_double_tap_counts_once_and_a_phone_on_its_side_holds_the_whole_game(arrive, slow):
    white, black = arrive("blind", slow, **LANDSCAPE), arrive("blind")
    page = white.page
    white.double_tap(page.locator("#seek"))
    expect(page.locator("#waiting")).to_contain_text("Nobody else is here")
    white.double_tap(page.locator("#cancel"))
    page.locator("#seek").focus()
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_contain_text("Nobody else is here")
    white.press("Cancel")

    challenge(white, black, "white")
    expect(white.hint).to_have_text("Sense: tap a square, then tap it again")
    white.square("d7").tap()
    assert white.squares("tapped") == ["d7"]
    for part in (".chessboard", "#resign", "#controls .row button", ".tray", ".near .clock"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    white.double_tap(page.get_by_role("button", name="Skip sensing"))
    white.click("e2", "e4")
    white.sees("e4", "P")
    black.sense(None)
    # The second half of a double click on a move must not sense, however soon the reply comes.
    black.page.evaluate("performance.now = () => 0; 0")
    black.click("e7", "e5")
    white.sense(None)
    white.press("Pass")
    expect(black.hint).to_contain_text("Sense")
    black.click("e5", "a2")
    black.sees("a1", "R")
    white.double_tap(page.locator("#resign"))
    expect(page.get_by_role("dialog")).to_be_visible()


def test_quick_play_on_the_board_is_never_taken_for_a_double_tap(arrive):
    white, black = arrive("fischer"), arrive("fischer", **PHONE)
    challenge(white, black, "white")

    def press(human, *squares, down=0.5):
        """Unlike a locator's, these presses do not wait for whatever is in their way."""
        expect(human.hint).to_have_text("Your move")
        for square in squares:
            box = human.square(square).bounding_box()
            point = box["x"] + box["width"] / 2, box["y"] + box["height"] * down
            human.page.touchscreen.tap(*point) if human is black else human.page.mouse.click(*point)

    for human in (white, black):
        # Time stands still in the page, so that every press is a quick one however busy the machine is.
        human.page.evaluate("performance.now = () => 0; Element.prototype.remove = () => {}; 0")
    press(white, "e2", "e2", "e4")
    press(black, "d7", down=0.1)
    press(black, "d6", down=0.9)
    black.sees("d6", "p")
    white.sees("d6", "p")
    press(white, "e4", "e5")
    black.sees("e5", "P")
    press(black, "b8", "a8")
    expect(white.news).to_have_text("Last move: castling on the queenside.")
    for human in (white, black):
        human.sees("c8", "k")
        human.sees("d8", "r")
    expect(white.page.locator(".near .clock")).to_have_text(re.compile("^(19:..|20:00)$"))


def test_chess_has_check_castling_onto_the_rook_numbered_moves_draws_and_a_rematch(arrive, slow):
    white, black = arrive("late", slow), arrive("late", slow, **PHONE)
    challenge(white, black, "white")
    expect(black.hint).to_have_text("Your move")
    black.press("Offer a draw")
    expect(black.page.locator("#draw-news")).to_have_text("You can offer a draw after 1 more move.")
    for square in ("e8", "a8"):
        black.square(square).tap()
    expect(white.hint).to_have_text("Your move")
    white.square("e1").drag_to(white.square("h1"))
    black.sees("f1", "R")
    black.press("Offer a draw")
    expect(white.page).to_have_title(re.compile("^Draw offered"))
    white.press("Play on")
    expect(black.page.locator("#draw-news")).to_have_text(f"{white.name} declined the draw.")
    black.click("d8", "g8")
    expect(white.news).to_contain_text("You are in check.")
    assert white.squares("check") == black.squares("check") == ["g1"]
    rows = [r"set-up", r"23O-O-O", r"24O-O .*Rg8\+"]
    expect(black.page.locator("#moves li")).to_have_text([re.compile(f"^{row}") for row in rows])
    white.page.get_by_role("link", name="O-O-O").click()
    expect(white.page.locator("#past-board [data-square=e1]")).to_have_attribute("data-piece", "K")
    white.press("Back to the game")
    white.press("Offer a draw")
    expect(black.page.locator("#draw-answers")).to_be_visible()
    assert_usable(black.page)
    black.press("Accept the draw")
    expect(white.news).to_have_text("Game over: agreement.")
    expect(white.page.locator("#moves .closing")).to_have_text("½–½")

    white.press("Rematch")
    expect(black.page.locator("#offer")).to_contain_text("rematch. You would play white.")
    expect(black.page).to_have_title(re.compile(f"^{white.name} challenges you"))
    white.press("Withdraw the challenge")
    expect(white.news).to_have_text("The challenge was withdrawn.")
    expect(black.page.locator("#missed")).to_have_text(f"{white.name} withdrew their challenge.")


def test_a_silent_server_stops_every_clock_and_takes_back_no_move(arrive, page, server, slow):
    white, black = arrive("open"), arrive("open", slow)
    address = challenge(white, black, "white")
    page.goto(server.url + address)
    expect(white.hint).to_have_text("Your move")
    white.click("b2", "b4")
    expect(black.hint).to_have_text("Your move")
    leaderboard = page.context.new_page()
    leaderboard.goto(f"{server.url}/leagues/open")
    expect(leaderboard.locator("#connection")).to_contain_text("Live")
    expect(page.locator("#seat-1 .clock.running")).to_be_visible()

    server.process.send_signal(signal.SIGSTOP)
    try:
        black.click("h7", "h6")
        for each in (white.page, black.page, page, leaderboard):
            expect(each.locator("#connection")).to_contain_text("Disconnected")
            expect(each.locator(".clock.running")).to_have_count(0)
        expect(black.hint).to_have_text("Reconnecting…")
        black.sees("b4", "P")
        black.sees("h6", "p")
    finally:
        server.process.send_signal(signal.SIGCONT)
    white.sees("h6", "p")
    expect(black.page.locator(".far .clock.running")).to_be_visible()
    expect(page.locator("#seat-0 .clock.running")).to_be_visible()
    expect(leaderboard.locator("#connection")).to_contain_text("Live")


def test_a_lapsed_challenge_and_a_loss_on_time_while_away_are_both_told(arrive, server, slow):
    ada, bo = arrive("hasty", slow), arrive("hasty")
    ada.page.goto(f"/leagues/hasty/play?challenge={quote(bo.name)}&kind=human")
    expect(ada.page.locator("#lobby")).to_be_visible()
    ada.press("Challenge")
    expect(ada.news).to_have_text(f"The challenge lapsed: {bo.name} did not answer in time.")
    expect(bo.page.locator("#missed")).to_have_text(f"The challenge from {ada.name} has lapsed.")
    ada.press("Back")

    challenge(ada, bo, "player0")
    expect(bo.hint).to_have_text("You won")
    expect(bo.page.locator(".far .clock")).to_have_text("0:00.0")
    later = ada.page.context.new_page()
    later.goto(f"{server.url}/leagues/hasty/play")
    expect(later.locator("#last-game")).to_contain_text(f"In your last game you lost to {bo.name} (time).")
    later.get_by_role("link", name="See the game").click()
    later.locator("#moves .closing a").click()
    expect(later.locator("#caption")).to_have_text("Player0 runs out of time. Player1 wins.")
    expect(later.locator("#seat-0 .clock")).to_have_text("0:00.0")


def set_hidden(human, hidden):
    """A headless browser hides no tab by itself."""
    human.page.evaluate(
        "value => { Object.defineProperty(document, 'hidden', { value, configurable: true });"
        "document.dispatchEvent(new Event('visibilitychange')); }",
        hidden,
    )


@pytest.mark.parametrize("how", ["leaderboard", "closed", "hidden"])
def test_a_challenger_who_has_left_the_page_does_not_lose(arrive, how):
    ada, bo = arrive("hasty"), arrive("hasty")
    ada.page.get_by_label("Opponent", exact=True).fill(bo.name)
    ada.page.get_by_label("Your side").select_option("player0")
    ada.press("Challenge")
    expect(ada.hint).to_contain_text("to join")
    if how == "leaderboard":
        ada.page.goto("/leagues/hasty", wait_until="commit")
    elif how == "closed":
        ada.page.close()
    else:
        set_hidden(ada, True)
    bo.press("Accept")
    expect(bo.hint).to_have_text("No result")
    if how == "hidden":
        expect(ada.news).to_contain_text("you were away")


def test_a_ranked_game_waits_for_a_hidden_page_and_the_wait_can_be_cancelled(arrive):
    ada, bo = arrive("poker"), arrive("poker")
    bo.press("Play ranked")
    set_hidden(bo, True)
    ada.press("Play ranked")
    expect(bo.page).to_have_title(re.compile("^Your game is ready"))
    expect(ada.page.locator("#waiting")).to_have_text("An opponent is getting ready.")
    assert_usable(ada.page)
    ada.press("Cancel")
    expect(bo.page.locator("#missed")).to_contain_text("you were away")
    assert not any('"start"' in text for text in ada.heard + bo.heard)

    for human in (bo, ada):
        human.press("Play ranked")
    expect(ada.page.locator("#waiting")).to_have_text("An opponent is getting ready.")
    ada.page.reload()
    expect(ada.page.locator("#waiting")).to_have_text("An opponent is getting ready.")
    set_hidden(bo, False)
    ada.resign()
    expect(bo.hint).to_have_text("You won")
