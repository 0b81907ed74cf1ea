"""The Caddyfile, run by a real Caddy in front of a real server, on loopback."""

import asyncio
import io
import os
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import aiohttp
import pytest
import requests
from click.testing import CliRunner
from playwright.sync_api import expect
from yarl import URL

from arena.cli.main import arena
from arena.service.reports.replay_files import MOST_MIB
from tests import needs
from tests.browser import chromium, new_page
from tests.postgres import free_port
from tests.processes import wait_until

LEAGUES = '[leagues.rbc]\nturn_limit = 3\n[leagues.reported]\nrules = "opleague"'
# No page shows a caller its own address.
ARENA_WITH_A_MIRROR = """
from aiohttp import web
from arena.cli.main import main
from arena.web.http import addresses
from arena.web import server
async def mirror(request):
    return web.Response(text=addresses.client_address(request))
server.reconchess.routes = [*server.reconchess.routes, web.get("/mirror", mirror)]
main()
"""
CLIENT = "127.0.0.7"
METRICS_TOKEN = "only-for-the-metrics-of-this-test"


class Site(NamedTuple):
    url: str
    trust: ssl.SSLContext
    """Trusts the proxy's certificate and no other."""
    node_url: str
    data: Path


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    caddy, folder, port, node = (
        needs.program("caddy"),
        tmp_path_factory.mktemp("proxy"),
        free_port(),
        free_port(),
    )
    (folder / "leagues.toml").write_text(LEAGUES)
    on_loopback = f"admin off\ndefault_bind 127.0.0.1\nhttp_port {free_port()}"
    config = (Path(__file__).parents[2] / "deploy" / "Caddyfile").read_text()
    (folder / "Caddyfile").write_text(config.replace("admin off", on_loopback))
    settings = {
        "ARENA_DOMAIN": f"localhost:{port}",
        "ARENA_NODES": f"127.0.0.1:{free_port()} 127.0.0.1:{node}",
    }
    settings |= dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    serve = ["serve", "--config", "leagues.toml", "--port", str(node), "--proxy", "127.0.0.1"]
    serve += ["--data", "data"]
    environment = os.environ | {"ARENA_METRICS_TOKEN": METRICS_TOKEN}
    with running(
        sys.executable, "-c", ARENA_WITH_A_MIRROR, *serve, cwd=folder, env=environment, stdout=subprocess.PIPE
    ) as server:
        assert server.stdout.readline()
        with running(caddy, "run", cwd=folder, env=os.environ | settings):
            wait_until(lambda: list(folder.glob("caddy/certificates/**/localhost.crt")))
            trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
            site = Site(f"https://localhost:{port}", trust, f"http://127.0.0.1:{node}", folder / "data")
            wait_until(lambda: visit(site, _is_up))
            yield site


async def _is_up(client):
    with suppress(aiohttp.ClientError):
        return (await client.get("/healthz")).ok


def visit(site, errand):
    async def run():
        connector = aiohttp.TCPConnector(ssl=site.trust, local_addr=(CLIENT, 0))
        async with aiohttp.ClientSession(site.url, connector=connector) as client:
            return await errand(client)

    return asyncio.run(run())


async def register(client, name):
    assert (await client.post("/api/v1/accounts", json={"username": name, "password": "password"})).ok
    return {"Authorization": aiohttp.encode_basic_auth(name, "password")}


def test_the_server_sees_the_clients_address_and_not_one_that_it_made_up(site):
    async def errand(client):
        return await (await client.get("/mirror", headers={"X-Forwarded-For": "127.0.0.99"})).text()

    assert visit(site, errand) == CLIENT


@pytest.mark.parametrize("path", ["/metrics", "/%6detrics"])
def test_metrics_stop_at_the_proxy_and_need_a_token_behind_it(site, path):
    scraper = {"Authorization": f"Bearer {METRICS_TOKEN}"}

    async def errand(client):
        response = await client.get(URL(path, encoded=True), headers=scraper)
        return response.status, await response.read()

    assert visit(site, errand) == (404, b"")
    assert requests.get(site.node_url + path, timeout=30).status_code == 401
    assert requests.get(site.node_url + path, headers=scraper, timeout=30).ok


def test_a_browser_signs_in(site):
    async def errand(client):
        await register(client, "ada")
        form = {"username": "ada", "password": "password"}
        reply = await client.post("/sign-in", data=form, headers={"Origin": site.url}, allow_redirects=False)
        assert reply.cookies["arena_session"]["secure"]
        assert f"{site.url}</span> <span>--username" in await (await client.get("/leagues/rbc")).text()
        assert (await client.get("/account", allow_redirects=False)).status == 200

    visit(site, errand)


def test_a_browser_gets_secure_links_and_sockets(site):
    visit(site, lambda client: register(client, "boss"))
    made = CliRunner().invoke(arena, ["admin", "make-admin", "boss", "--data", str(site.data)])
    assert made.exit_code == 0, made.output
    # Chromium cannot be handed a root certificate. The other tests check this one.
    options = {"base_url": site.url, "ignore_https_errors": True}
    with chromium() as browser, new_page(browser, **options) as boss, new_page(browser, **options) as fay:
        boss.goto("/admin/accounts")
        boss.get_by_label("Username").fill("boss")
        boss.get_by_label("Password").fill("password")
        boss.get_by_role("button", name="Sign in").click()
        expect(boss).to_have_url(f"{site.url}/admin/accounts")
        boss.get_by_label("Username").fill("fay")
        boss.get_by_role("button", name="Add as a new account").click()
        link = boss.locator("#link").inner_text()
        assert link.startswith(f"{site.url}/welcome/")

        with boss.expect_websocket() as opened:
            boss.goto("/leagues/rbc")
        assert opened.value.url.startswith("wss://")
        expect(boss.locator("#connection")).to_contain_text("Live")
        expect(boss.locator("pre")).to_contain_text(f"--server {site.url} ")

        fay.goto(link)
        fay.get_by_label("New password").fill("password")
        fay.get_by_role("button", name="Set password").click()
        expect(fay.get_by_role("status")).to_contain_text("is set")
        assert [each["name"] for each in fay.context.cookies() if not each["secure"]] == []
        fay.goto("/leagues/rbc/play")
        expect(fay.locator("#lobby")).to_be_visible()
        expect(boss.locator(".figures div", has_text="online").locator("dd")).to_have_text("1")


def test_a_game_is_played_over_websockets(site):
    async def play(client, name):
        async with client.ws_connect(
            "/api/v1/leagues/rbc/play", headers=await register(client, name)
        ) as socket:
            await socket.send_json({"type": "hello", "ranked": True})
            while (told := await socket.receive_json(timeout=60))["type"] != "end":
                if kind := {"offer": "take", "start": "ready"}.get(told["type"]):
                    await socket.send_json({"type": kind, "game": told["game"]})
                elif told["type"] == "turn":
                    action = {"game": told["game"], "number": told["number"], "action": "pass"}
                    await socket.send_json({"type": "act", **action})
            return told["reason"]

    assert (
        visit(site, lambda client: asyncio.gather(play(client, "bo"), play(client, "cy")))
        == ["turn_limit"] * 2
    )


def test_the_largest_replay_is_uploaded_and_comes_back_unchanged(site):
    async def errand(client):
        api, content = "/api/v1/leagues/reported", os.urandom(MOST_MIB << 20)
        login, _ = await register(client, "di"), await register(client, "ed")
        report = {"players": [{"name": "di"}, {"name": "ed"}], "games": [{"winners": ["di"]}]}
        assert (await client.post(f"{api}/reports", json=report, headers=login)).ok
        reply = await client.post(
            f"{api}/results/1/replays?name=a.rep", data=io.BytesIO(content), headers=login
        )
        [replay] = (await reply.json())["replays"]
        assert await (await client.get(replay["path"])).read() == content

    visit(site, errand)
