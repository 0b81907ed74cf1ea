"""A person plays a TextArena game and reads its replay, in Chromium."""

from playwright.sync_api import expect

from tests import needs
from tests.browser import assert_usable, new_page
from tests.processes import ArenaServer

CONFIG = '[leagues.words]\ngame = "textarena:TicTacToe-v0-train"\nhouse_bots = true'
MARKUP = "<img src=x onerror=alert(1)> [GAME] " + "w" * 300


def test_a_person_reads_their_text_types_answers_and_then_sees_all(chromium, tmp_path):
    needs.package("textarena")
    with ArenaServer(tmp_path, CONFIG) as server, new_page(chromium, base_url=server.url) as page:
        page.request.post("/sign-up", form={"username": "ada", "password": "password"}, max_redirects=0)
        page.goto("/leagues/words/play")
        page.get_by_label("Your side").select_option("player 0")
        page.locator("#opponents button").click()
        conversation, box = page.get_by_role("log"), page.get_by_role("textbox")
        expect(conversation).to_contain_text("You are Player 0")
        expect(conversation).not_to_contain_text("You are Player 1")
        assert page.request.get("/leagues/words/games/1/frames").status == 404
        box.fill(MARKUP)
        box.press("Enter")
        expect(box).to_have_value("")
        assert conversation.inner_text().count("Available Moves") == 1
        assert_usable(page)
        box.fill("[4]")
        box.press("Enter")
        expect(conversation).to_contain_text("Player 1 placed")
        box.fill("[4]")
        box.press("Enter")
        expect(box).to_have_value("")
        box.fill("[4]")
        box.press("Enter")
        expect(page.locator("#hint")).to_contain_text("You lost")

        page.goto("/leagues/words/games/1#step=last")
        expect(page.locator(".private", has_text="You are Player 1")).to_contain_text("only to Player 1")
        expect(page.locator(".spoken").first).to_contain_text(f"Player 0 {MARKUP}")
        assert_usable(page)
        page.keyboard.press("Home")
        expect(page.locator(".spoken")).to_have_count(0)
