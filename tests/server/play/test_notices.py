"""An admin's announcement, a pause and the deadline, on the play socket and on the pages."""

import html
import re
from datetime import UTC, datetime

import pytest
import trio

from arena.service.admin.league_controls import LeagueControls
from tests.server.admin_kit import LEAGUE, make_admin
from tests.server.clients import lose
from tests.server.reporters import API, SITE
from tests.server.stored_results import DAY, report, text_of

TEXT = '<script>alert("{until}")</script> & Zoë'
HOUR = 3600
NOTHING = {"type": "notices", "announcement": None, "pause": None, "deadline": None, "tournament": None}


def written(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"


@pytest.mark.both_databases
async def test_an_announcement_is_sent_and_logged_once_and_outlasts_a_restart(arena):
    boss, ada = await make_admin(arena), await arena.socket("ada")
    assert await ada.next("notices") == NOTHING
    for _ in range(2):
        state = await boss.post(LEAGUE + "announce", {"text": f" {TEXT}\r\n", "reason": "Exam"})
        assert state["announcement"] == TEXT
    assert await ada.unread("notices") == [NOTHING | {"announcement": TEXT}]

    await arena.restart()
    ada = await arena.socket(ada.caller)
    assert (await ada.next("notices"))["announcement"] == TEXT
    assert (await arena.anyone.get(API))["notices"]["announcement"] == TEXT
    for _ in range(2):
        await boss.post(LEAGUE + "clear-announcement")
    assert await ada.unread("notices") == [NOTHING]
    log = await text_of(arena, SITE + "/log")
    assert (log.count(f"boss announced “{TEXT}” Exam"), log.count("boss cleared the announcement")) == (1, 1)


async def test_a_league_that_is_still_loading_does_not_seem_to_withdraw_its_notices(arena, monkeypatch):
    await (await make_admin(arena)).post(LEAGUE + "announce", {"text": TEXT})
    ada, load, connected = await arena.register("ada"), LeagueControls.load, trio.Event()

    async def late(controls):
        await connected.wait()
        await load(controls)

    monkeypatch.setattr(LeagueControls, "load", late)
    await arena.restart()
    socket = await arena.socket(ada)
    connected.set()
    assert (await socket.next("notices"))["announcement"] == TEXT


async def test_a_refused_announcement_changes_nothing_and_stays_in_the_form(arena):
    boss = await make_admin(arena)
    await boss.post(LEAGUE + "announce", {"text": TEXT})
    for text in ("", " \n", "x" * 501, "\x1b[2J", "\u202eexe", "a\0b", "\ud800", None):
        await boss.post(LEAGUE + "announce", {"text": text}, 400)
    await (await arena.register("ada")).post(LEAGUE + "announce", {"text": "Mine"}, 403)
    browser = await arena.browser("boss")
    page = await browser.submit(SITE + "/admin/announce", {"text": "x" * 501, "reason": "Why not"})
    assert page.status_code == 400
    for kept in ("at most 500 characters", "x" * 501 + "</textarea>", 'value="Why not"'):
        assert kept in page.text
    assert (await arena.anyone.get(API))["notices"]["announcement"] == TEXT


async def test_players_are_reminded_as_the_deadline_nears(arena):
    boss, ada = await make_admin(arena), await arena.socket("ada")
    deadline = (arena.date() + 30 * DAY) // 60 * 60
    await boss.post(LEAGUE + "freeze", {"at": written(deadline)})
    for left in (8 * DAY, 7 * DAY, 4 * DAY, 3 * DAY, DAY, 2 * HOUR, HOUR, 60, 0, -DAY):
        await arena.wait(deadline - left - arena.date())
    when = f"{written(deadline)} UTC"
    assert [each["deadline"] for each in await ada.unread("notices")][1:] == [
        f"The deadline for the frozen standings {words}."
        for words in (
            f"is {when}",
            *(f"is {when}, less than {span} away" for span in ("a week", "3 days", "a day", "an hour")),
            f"was {when}. Later games do not count toward them",
        )
    ]


async def test_the_reminder_follows_the_systems_clock_when_it_is_set(arena):
    boss, ada = await make_admin(arena), await arena.socket("ada")
    await boss.post(LEAGUE + "freeze", {"at": written(arena.date() + 30 * DAY)})
    arena.date_error += 29.5 * DAY
    await arena.wait(1)
    assert "less than a day away" in (await ada.unread("notices"))[-1]["deadline"]


@pytest.mark.league(rush_games=1, games_to_list=1)
async def test_every_page_has_the_announcement_once_and_every_time_has_its_date_and_zone(arena):
    boss = await make_admin(arena)
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    await lose(ada, bo)
    status = await ada.next("status", waiting="next_game_due")
    assert f"due at {datetime.fromisoformat(status['until']):%Y-%m-%d %H:%M:%S} UTC." in status["message"]
    await report(arena, {"cy": 1, "di": 0})
    await arena.table_after(2)
    await boss.post(LEAGUE + "announce", {"text": TEXT})
    await boss.post(LEAGUE + "freeze", {"at": written(arena.date() + DAY)})
    browser = await arena.browser("boss")
    pages = "games games/1 results/2 crosstable rules play log frozen admin?result=2 bots/ada humans/cy"
    for path in ("/", SITE, *(f"{SITE}/{page}" for page in pages.split())):
        page = (await browser.visit(path)).text
        [shown] = re.findall(r'Announcement:</strong>\s*<span dir="auto">([^<]*)</span>', page)
        assert html.unescape(shown) == TEXT
        for time in re.findall(r".{0,11}(?<!:)\b\d\d:\d\d\b(?::\d\d)?.{0,4}", re.sub("<[^>]*>", "", page)):
            assert (
                re.fullmatch(r"\d{4}-\d\d-\d\d [\d:]+ UTC", time) or "2025-03-31" in time or "-04:00" in time
            ), path
