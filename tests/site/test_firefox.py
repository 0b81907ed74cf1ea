"""The main pages and a whole game in Firefox."""

from tests.browser import CUT_OFF
from tests.firefox import firefox
from tests.processes import ArenaServer

CONFIG = '[leagues.rbc]\nhouse_bots = ["random"]\nturn_limit = 2\ngames_to_list = 1'
PAGES = {
    "/leagues/rbc/games": "house-random",
    "/leagues/rbc/humans/fox": "Rating over time",
    "/leagues/rbc/crosstable": "house-random",
    "/leagues/rbc/versus?a=fox&b=house-random": "The record of fox",
    "/leagues/rbc/rules": "turn",
    "/leagues/rbc/tournaments": "No tournaments yet",
    "/teams": "Form the team",
    "/account": "Tokens",
}


def square(name):
    return f"#board [data-square={name}]"


def play_a_game(browser):
    browser.click("button", "Play ranked")
    browser.click("dialog button", "Got it")
    browser.find("#hint", "Sense")
    browser.click(square("e7"))
    browser.find("#hint", "Move")
    assert browser.evaluate("document.querySelectorAll('#board .squares > .sensed').length") == 9
    is_white = "white" in browser.evaluate("document.getElementById('side').innerText")
    knight, target, piece = ("g1", "f3", "N") if is_white else ("g8", "f6", "n")
    browser.drag(square(knight), square(target))
    browser.find(f"{square(target)}[data-piece={piece}]")
    browser.find("#hint", "Sense")
    browser.click(square("d4"))
    browser.find("#hint", "Move")
    browser.click("button", "Pass")
    browser.find("#hint", "Draw")
    browser.find("#rating", "Your rating is")


def test_a_newcomer_plays_a_game_replays_it_and_looks_around(tmp_path):
    with ArenaServer(tmp_path / "data", CONFIG) as server, firefox(tmp_path) as browser:
        browser.open(f"{server.url}/leagues/rbc/play")
        browser.click("main a[href^='/sign-up']")
        browser.type("[name=username]", "fox")
        browser.type("[name=password]", "password")
        browser.click("button", "Sign up")
        play_a_game(browser)

        browser.click("#replay")
        browser.click(".moves a[data-step='1']")
        browser.find(".moves [aria-current][data-step='1']")
        browser.find(".squares > .sensed")

        browser.open(server.url)
        browser.find("#connection", "Live")
        browser.type("[type=search]", "fox")
        browser.find(".board tbody tr:only-child", "fox")
        for path, text in PAGES.items():
            browser.open(server.url + path)
            browser.find("main", text)
            assert browser.evaluate(f"({CUT_OFF})()") == [], path
        browser.type("[name=label]", "laptop")
        browser.click("button", "Make a token")
        browser.find("#new-token")
