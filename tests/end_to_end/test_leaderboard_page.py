from playwright.sync_api import expect

from tests.processes import ArenaServer

NAME = "<img src=x onerror=alert(1)>&amp;"
CONFIG = '[leagues.rbc]\nrush_games = 2\ngames_to_list = 2\nturn_limit = 5\nhouse_bots = ["random"]'


def test_the_page_follows_results_and_restarts_without_a_reload(page, launch, tmp_path):
    expect.set_options(timeout=60_000)
    with ArenaServer(tmp_path / "data", CONFIG) as server:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(server.url)
        page.evaluate("window.sameDocument = true")
        expect(page.get_by_text("Nobody is listed yet")).to_be_visible()
        server.stop()
        expect(page.get_by_role("status")).to_contain_text("Disconnected")
        server.start()
        expect(page.get_by_role("status")).to_contain_text("Live")

        server.register(NAME, "secret")
        login = ["--server", server.url, "--username", NAME]
        bot = launch(
            "arena-bot", "connect", "arena_client.house.raider", *login, "--ranked", ARENA_PASSWORD="secret"
        )
        row = page.get_by_role("row").filter(has_text=NAME)
        expect(row).to_contain_text("v1")
        expect(row.get_by_role("img", name="online")).to_be_visible()
        bot.terminate()
        expect(row.get_by_role("img", name="offline")).to_be_visible()
        rating = next(each["rating"] for each in server.standings() if each["name"] == NAME)
        expect(row.locator(".rating")).to_have_text(str(round(rating)))
        assert page.evaluate("window.sameDocument")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert errors == []
