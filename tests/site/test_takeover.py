"""People in Chromium, bots and tournaments, while a league's node dies and another takes it over."""

import re
from contextlib import ExitStack

import requests
from click.testing import CliRunner
from playwright.sync_api import expect

from arena.cli.main import arena
from tests.browser import new_page
from tests.end_to_end.test_nodes import owners, query
from tests.processes import ArenaServer, wait_until
from tests.site.test_play_and_watch import Human, challenge

CONFIG = "[leagues.rbc]\nturn_limit = 15"
HOME = "/leagues/rbc"
BOT_GAMES = 20


class Admin:
    def __init__(self, node):
        self.url = f"{node.url}/api/v1"
        node.register("boss", "password")
        made = CliRunner().invoke(arena, ["admin", "make-admin", "boss", "--database", node.database])
        assert made.exit_code == 0, made.output

    def post(self, path, **fields):
        reply = requests.post(self.url + path, json=fields, auth=("boss", "password"), timeout=60)
        assert reply.ok, reply.text
        return reply.json()

    def schedule(self, name, *entrants, **terms):
        terms |= {"name": name, "system": "round-robin", "start": "now", "entrants": entrants}
        self.post(f"{HOME}/admin/tournaments", **terms)

    def tournament(self, name):
        return requests.get(f"{self.url}{HOME}/tournaments/{name}", timeout=60).json()


def arrive(page, name):
    page.request.post("/sign-up", form={"username": name, "password": "password"}, max_redirects=0)
    page.context.add_init_script("localStorage.setItem('arena introduced rbc', 'true')")
    page.goto(f"{HOME}/play")
    expect(page.locator("#lobby")).to_be_visible()
    return Human(page, name)


def start_game(*humans):
    """White and Black, in their next tournament game."""
    for human in humans:
        human.press("Start the game")
    for human in humans:
        expect(human.hint).to_have_text(re.compile(r"Sense|Waiting for \w+$"))
    return sorted(humans, key=lambda human: "white" not in human.page.locator("#side").inner_text())


def test_games_tournaments_a_suspension_and_a_reset_outlast_the_node(chromium, postgres, launch, tmp_path):
    database = postgres.new_database()
    with ExitStack() as stack:
        owner, standby = (
            stack.enter_context(ArenaServer(tmp_path / name, CONFIG, database)) for name in ("one", "two")
        )
        admin = Admin(standby)
        for name in ("ada", "bo"):
            standby.register(name, "password")
            login = ["--server", standby.url, "--username", name]
            launch("arena-bot", "connect", "arena_client.house.random", *login, ARENA_PASSWORD="password")
        hall, *pages = (stack.enter_context(new_page(chromium, base_url=standby.url)) for _ in range(5))
        ann, bob, cheat, dee = map(arrive, pages, ("ann", "bob", "cheat", "dee"))

        challenge(cheat, dee, "white")
        cheat.sense("e7")
        admin.schedule("people", "ann:human", "bob:human", games=2, settings={"humans": True})
        white, black = start_game(ann, bob)
        white.sense("e7")
        white.click("e2", "e4")
        black.sense("e3")
        hall.goto(f"{HOME}/tournaments/people")
        admin.schedule("bots", "ada", "bo", games=BOT_GAMES)
        wait_until(lambda: admin.tournament("bots")["games"])

        assert owners(database) == {"rbc": owner.url}
        owner.kill()
        [(played,)] = query(database, "SELECT count(ended_at) FROM matches")
        assert played < BOT_GAMES
        # The league has no owner to tell just now.
        admin.post("/admin/suspend", username="cheat")
        wait_until(lambda: owners(database) == {"rbc": standby.url})

        expect(dee.hint).to_have_text("You won")
        expect(cheat.page.get_by_role("heading", name="This account is suspended")).to_be_visible()
        link = admin.post("/admin/reset-password", username="dee")["path"]
        with new_page(chromium, base_url=standby.url) as phone:
            phone.goto(link)
            phone.get_by_label("New password").fill("another one")
            phone.get_by_role("button", name="Set password").click()
            expect(phone.get_by_role("status")).to_contain_text("is set")
        expect(dee.page.get_by_text("to carry on")).to_be_visible()

        expect(black.page.locator("#connection")).to_contain_text("Live")
        black.sees("e4", "P")
        black.click("e7", "e5")
        white.sense("e5")
        white.sees("e5", "p")
        bob.resign()
        expect(ann.hint).to_have_text("You won")
        start_game(ann, bob)
        bob.resign()
        expect(hall.locator("#podium .place1")).to_contain_text("ann")

        wait_until(lambda: admin.tournament("bots")["state"] == "finished")
        rows = admin.tournament("bots")["standings"]
        assert [(row["games"], row["forfeits"]) for row in rows] == [(BOT_GAMES, 0)] * 2
        assert query(database, "SELECT count(*) FROM matches") == [(BOT_GAMES + 3,)]
        assert "Traceback" not in standby.log.read_text()
