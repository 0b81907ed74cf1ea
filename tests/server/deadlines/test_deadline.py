"""Which games a deadline lets in, and who then takes which prize."""

import pytest

from tests.server.admin.test_admin_leagues import picked, results_in
from tests.server.admin_kit import LEAGUE, exported, make_admin
from tests.server.clients import Browser, lose
from tests.server.reporters import API, SITE, enrol

PATIENT = {"clock": "none", "stall_seconds": 9999, "take_seconds": 9999}
LISTED_AT_ONCE = {rules: {"games_to_list": 1} for rules in ("bayeselo", "heroes", "opleague")}


def refereed(rules):
    settings = {"game": "rbc", "rules": rules, **LISTED_AT_ONCE.get(rules, {}), **PATIENT}
    return pytest.param(rules, id=rules, marks=pytest.mark.league(**settings))


async def main_table(boss):
    rows = await exported(boss)
    return [row for row in rows if row["table"] == rows[0]["table"]]


async def games_left(arena, boss):
    """As the export, the API and the page all give it."""
    [left] = {int(row["games_left"]) for row in await exported(boss)}
    assert (await arena.anyone.get(f"{API}/frozen"))["games_left"] == left
    page = (await Browser(arena).visit(f"{SITE}/frozen")).text
    assert f"Not final: {left} game" in page if left else "Not final" not in page
    return left


@pytest.mark.parametrize("rules", [refereed(rules) for rules in ("bayeselo", "heroes", "nelfe", "opleague")])
async def test_stalling_past_the_deadline_escapes_no_loss(arena, rules):
    boss = await make_admin(arena)
    ada, bo = [await arena.socket(name, ranked=True, max_games=2) for name in ("ada", "bo")]
    await lose(ada, bo)
    stalled = []
    for _ in range(2):
        stalled.append((await bo.join())["game"])
        await ada.join()
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert await games_left(arena, boss) == 2
    assert (await exported(boss))[0]["username"] == "bo"

    await arena.wait(600)
    for game in reversed(stalled):
        await bo.send("resign", game=game)
        await bo.next("end", game=game)
    assert await games_left(arena, boss) == 0
    final = await main_table(boss)
    live = (await arena.table_after(2 if rules == "nelfe" else 3))["rows"]
    assert picked(final, "username", "prize_rank") == [("ada", "1"), ("bo", "2")]
    assert [float(row["rating"]) for row in final] == pytest.approx([row["rating"] for row in live], abs=0.02)

    await lose(ada, bo)
    assert await main_table(boss) == final


@pytest.mark.both_databases
@pytest.mark.league(rules="heroes")
async def test_a_match_is_in_if_it_was_reported_by_the_deadline(arena):
    boss, ada, bo, cy, di = await enrol(arena, "boss", "ada", "bo", "cy", "di")
    opened = await cy.open(di)
    awaiting, disputed = await ada.report(bo, ada), await ada.report(cy, ada)
    await cy.answer("contest", disputed)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await cy.report(di, cy, match=opened["match"])
    assert await games_left(arena, boss) == 2

    await di.answer("confirm", opened)
    await bo.report(ada, ada, match=awaiting["match"])
    assert await games_left(arena, boss) == 1
    await boss.act("settle", result=2)
    assert await games_left(arena, boss) == 0

    async def games():
        return dict(picked(await main_table(boss), "username", "games"))

    assert await games() == {"ada": "2", "bo": "1", "cy": "1"}
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert await games() == {"ada": "2", "bo": "1", "cy": "2", "di": "1"}


@pytest.mark.league(rules="heroes")
async def test_a_loss_that_was_reported_in_time_cannot_be_withdrawn_after_the_deadline(arena):
    boss, ada, bo = await enrol(arena, "boss", "ada", "bo")
    in_time = await ada.report(bo, bo)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await ada.answer("withdraw", in_time, expect=403)
    await ada.answer("withdraw", await ada.report(boss, boss))
    assert await games_left(arena, boss) == 1


@pytest.mark.league(rules="opleague")
async def test_an_unanswered_practice_match_keeps_nobody_waiting(arena):
    boss, ada, bo, cy = await enrol(arena, "boss", "ada", "bo", "cy")
    practice = await ada.open(bo, practice=True)
    await ada.report(bo, ada, match=practice["match"])
    await ada.report(cy, ada)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert await games_left(arena, boss) == 1


@pytest.mark.league(rules="bayeselo")
async def test_neither_a_lucky_start_nor_a_private_opponent_takes_first_prize(arena):
    boss = await make_admin(arena)
    wins = {("steady", "bo"): 70, ("bo", "steady"): 30, ("lucky", "bo"): 8, ("bo", "lucky"): 2}
    games = [pair for pair, count in {**wins, ("hermit", "stooge"): 150}.items() for _ in range(count)]
    lines = [
        f"2025-03-01 {n // 60:02}:{n % 60:02},{one},{other},{one}" for n, (one, other) in enumerate(games)
    ]
    rows = results_in("\n".join(["played_at,player1,player2,winner", *lines]).encode())
    await boss.post(f"{API}/import", {"rows": rows, "reason": "past"})
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    await boss.post(LEAGUE + "count-group", {"entrants": ["bo"]})
    rows = await exported(boss)
    assert picked(rows, "username", "prize_rank", "why_not")[:3] == [
        ("hermit", "", "not in a group that counts"),
        ("lucky", "3", ""),
        ("steady", "1", ""),
    ]
    assert list(rows[0])[18:22] == ["deadline", "versions_tried", "games_left", "section"]


@pytest.mark.league(rules="heroes", games_to_list=1)
async def test_a_deadline_at_the_end_of_a_year_is_for_that_year(arena):
    boss = await make_admin(arena)
    rows = results_in(b"played_at,player1,player2,winner\n2025-12-31 12:00,ada,bo,ada\n")
    await boss.post(f"{API}/import", {"rows": rows, "reason": "past"})
    await boss.post(LEAGUE + "freeze", {"at": "2026-01-01 00:00"})
    assert picked(await main_table(boss), "username", "prize_rank") == [("ada", "1"), ("bo", "2")]
