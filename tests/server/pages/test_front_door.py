"""The server's front page, and what a league's first page tells a newcomer."""

import html
import re

import pytest

from arena.games.summaries import summary_of
from arena.leagues.config import parse_leagues
from arena.model import SetupError
from arena.settings.markdown import to_html
from arena.settings.server import parse_server_settings
from tests.server.admin_kit import make_admin
from tests.server.clients import Caller

API = "/api/v1/"


async def shown(arena, path):
    return (await Caller(arena, None).raw("GET", path)).text


def commands(page):
    block = re.search(r'class="commands">(.*?)</pre>', page, re.DOTALL)[1]
    return html.unescape(re.sub("<.*?>", "", block)).splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)> <iframe src=/x></iframe>",
        "[a](javascript:alert(1)) [a](JaVa&#x53;cript:alert(1)) <javascript:alert(1)>",
        "[a]: vbscript:x\n\n[a] [b](data:image/png;base64,AAAA) [c](file:///etc/passwd) [d](ms-word:x)",
        "![a](javascript:alert(1)) ![b](data:image/gif;base64,AAAA)",
    ],
)
def test_markdown_carries_no_html_and_no_dangerous_link(text):
    assert set(re.findall("</?(.*?)>", to_html(text))) == {"p"}


def test_markdown_keeps_what_is_harmless():
    page = to_html('# Prizes\n![a "cup"](https://example.org/c.png) [r](/rules?a=b:c)\n\n|a|\n|-:|\n|1|')
    assert "<h2>Prizes</h2>" in page
    assert '<a href="https://example.org/c.png">a &quot;cup&quot;</a> <a href="/rules?a=b:c">r</a>' in page
    assert '<td class="right">1</td>' in page
    assert "last" in to_html("- " * 8 + "last")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">" * 30 + " deep", "too deeply"),
        ("- " * 30 + "deep", "too deeply"),
        ("a" * 20_001, "characters of Markdown"),
        ("a\0", "control character"),
        ("[a]: /" + "a" * 2000 + "\n\n" + "[a] " * 700, "too often"),
    ],
    ids=["quotations", "lists", "long", "control", "references"],
)
def test_markdown_past_a_limit_is_refused(text, cause):
    with pytest.raises(SetupError, match=f"server.front_page.*{cause}"):
        parse_server_settings({"server": {"front_page": text}})
    with pytest.raises(SetupError, match=f"description.*{cause}"):
        parse_leagues({"leagues": {"rbc": {"description": text}}})


def test_each_built_in_game_says_what_it_is():
    games = {"rbc": "cannot see", "chess": "checkmating", "trails": "wall", "none": "report"}
    for league in parse_leagues({"leagues": {game: {"game": game} for game in games}}):
        assert games[league.name] in summary_of(league.game)


async def test_the_front_page_names_the_server_and_no_hidden_league(arena):
    boss = await make_admin(arena)
    secret = {"members": "code", "hidden": True, "description": "The exam"}
    await boss.post(API + "admin/leagues", {"name": "secret", "settings": secret})
    assert 'id="leaderboard"' in await shown(arena, "/")
    arena.node.settings = parse_server_settings({"server": {"name": "<CS> 1", "front_page": "Be **bold**"}})
    page = await shown(arena, "/")
    assert "<h1>&lt;CS&gt; 1</h1>" in page
    assert "Be <strong>bold</strong>" in page
    assert "cannot see the enemy" in page
    assert "secret" not in page
    assert "The exam" not in await shown(arena, "/leagues/secret")


async def test_a_description_is_kept_as_typed_and_comes_before_the_rating(arena):
    boss = await make_admin(arena)
    await boss.post(API + "admin/leagues", {"name": "cup", "settings": {"description": '"Hi" # all'}})
    assert "<p>&quot;Hi&quot; # all</p>" in await shown(arena, "/leagues/cup")
    browser = await arena.browser("boss")
    await browser.submit("/leagues/cup/admin/settings", {"set.description": "- one\r\n- two\xa0<b>"})
    page = await shown(arena, "/leagues/cup")
    places = [page.index(each) for each in ("cannot see", "arena-bot new", "<li>two\xa0&lt;b&gt;</li>")]
    assert places == sorted(places)
    assert "elo" not in re.sub("<.*?>", "", page[: places[-1]]).lower()
    assert "a new description" in await shown(arena, "/leagues/cup/log")
    assert " open>" in page
    assert " open>" not in await shown(arena, "/leagues/cup?q=ann")


async def test_the_first_command_suits_the_way_in(arena):
    boss = await make_admin(arena, "the boss")
    at = f"--server {arena.url} --username"
    assert (
        commands((await (await arena.browser("the boss")).visit("/")).text)[0]
        == f"arena-bot login {at} 'the boss'"
    )
    for mode, first in (("invite", f"register {at} NAME --invite CODE"), ("closed", f"login {at} NAME")):
        await boss.post(API + "admin/registration", {"mode": mode})
        assert commands(await shown(arena, "/"))[0] == f"arena-bot {first}"
    await boss.post(API + "admin/registration", {"mode": "open"})
    sign_in = {"issuer": "http://127.0.0.1:1", "client_id": "arena", "name": "Campus"}
    arena.node.settings = parse_server_settings(
        {"server": {"url": "https://arena.example"}, "sign_in": sign_in}
    )
    page = await shown(arena, "/")
    assert "sign in with Campus" in page
    assert "data-origin" not in page
    assert commands(page)[0].startswith("arena-bot login --server https://arena.example")
