"""Logins by a link to approve, and a server that takes no passwords."""

import pytest

from arena.accounts.approvals import APPROVAL_SECONDS
from arena.model import SetupError
from arena.settings.server import parse_server_settings
from tests.server.admin_kit import ADMIN, make_admin
from tests.server.clients import Browser, Caller, StockClient
from tests.server.sign_in_kit import enlist, finish, joined, newcomer, whose

LOGINS = "/api/v1/logins"
APPROVE = {"approves": "true"}


async def ask(arena, **body):
    asked = await arena.anyone.post(LOGINS, body, 201)
    return asked | {"path": asked["link"].removeprefix(arena.url)}


async def collect(arena, asked, expect=200):
    return await arena.anyone.post(LOGINS + "/collect", {"secret": asked["secret"]}, expect)


@pytest.mark.both_databases
async def test_an_approved_login_gives_its_asker_one_token(arena, provider):
    ada, bo = await newcomer(arena, provider, "ada"), await arena.browser("bo")
    asked = await ask(arena, username="Ada")
    assert asked["code"] in (await ada.visit(asked["path"])).text
    assert (await bo.submit(asked["path"], APPROVE)).status_code == 409
    assert (await collect(arena, asked))["token"] is None
    assert (await ada.submit(asked["path"], APPROVE)).ok
    await collect(arena, {"secret": asked["path"].rpartition("/")[2]}, 404)
    login = await collect(arena, asked)
    assert login["username"] == "ada"
    assert len((await Caller(arena, login["token"]).get("/api/v1/tokens"))["tokens"]) == 1
    await collect(arena, asked, 404)


async def test_a_login_ends_with_a_refusal_its_approvers_session_or_its_time(arena, provider, monkeypatch):
    monkeypatch.setattr("arena.web.api.logins.LOGINS_AT_ONCE", 3)
    ada = await arena.browser("ada")
    refused, orphaned, late = [await ask(arena) for _ in range(3)]
    await arena.anyone.post(LOGINS, {}, 429)
    await ada.submit(refused["path"], {})
    await ada.submit(orphaned["path"], APPROVE)
    await ada.submit("/sign-out")
    await collect(arena, refused, 404)
    await collect(arena, orphaned, 404)
    await collect(arena, late)
    await arena.wait(APPROVAL_SECONDS + 1)
    await collect(arena, late, 404)


async def test_with_passwords_off_only_tokens_and_the_provider_let_anyone_in(arena, provider):
    old, session = await make_admin(arena), await arena.browser("boss")
    boss = Caller(arena, (await old.post("/api/v1/tokens", {}, 201))["token"])
    link = (await boss.post(ADMIN + "accounts", {"username": "ada"}, 201))["path"]
    provider.configure(arena, passwords=False)
    await old.get("/api/v1/tokens", 401)
    await old.get("/api/version", 401)
    new, browser = {"username": "new", "password": "password"}, Browser(arena)
    for path in ("/api/v1/accounts", "/api/users/"):
        await arena.anyone.post(path, new, 403)
    assert (await browser.submit("/sign-in", new | {"username": "boss"})).status_code == 401
    for path in ("/sign-up", link):
        assert (await browser.submit(path, new)).status_code == 403
    assert (await session.submit("/account/password", {"new": "password"})).status_code == 403
    for path in ("/sign-in", "/sign-up", "/account", link):
        assert 'type="password"' not in (await session.visit(path)).text
    await StockClient(arena, ("boss", boss.auth)).connect(ranked=True, max_games=1)

    await enlist(boss, "1,private@example.org,")
    await boss.post(ADMIN + "registration", {"mode": "closed"})
    place = (await boss.post(ADMIN + "roster/links", {}))["links"][0]["path"]
    for name, path in (("ada", link), ("bo", place)):
        await finish(await provider.visit(arena, name, path=path), name, path)
        assert await whose(await provider.visit(arena, name)) == name
        assert (await browser.visit(path)).status_code == 404
    assert await joined(boss) == {"1": "bo"}


def test_a_secret_comes_from_the_environment_or_a_file_and_is_never_shown(tmp_path, monkeypatch):
    def read(**sign_in):
        table = {"issuer": "https://id.example.edu", "client_id": "arena"} | sign_in
        return parse_server_settings({"server": {"url": "https://example.edu/"}, "sign_in": table}, tmp_path)

    (tmp_path / "secret").write_text("hush\n")
    settings = read(client_secret_file="secret")
    assert (settings.url, settings.sign_in.client_secret) == ("https://example.edu", "hush")
    assert "hush" not in repr(settings)
    for wrong in (
        {"client_secret": ["hush"]},
        {"client_secret_file": "none"},
        {"issuer": "http://example.edu"},
    ):
        with pytest.raises(SetupError, match=r"^sign_in\.(?!.*hush)"):
            read(**wrong)
    monkeypatch.setenv("ARENA_SIGN_IN_CLIENT_SECRET", "other")
    assert read(client_secret="hush").sign_in.client_secret == "other"
    with pytest.raises(SetupError, match=r"needs server\.url"):
        parse_server_settings({"sign_in": {}})
