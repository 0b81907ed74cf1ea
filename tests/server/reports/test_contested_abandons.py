"""No leaver escapes a ban by contesting."""

import pytest

from tests.server.admin.test_organising import logged
from tests.server.reporters import API, SITE, enrol, result

nelfe = pytest.mark.league(rules="nelfe")


async def abandon(stayer, leaver):
    match = await stayer.open(leaver)
    await leaver.open(stayer)
    return await stayer.report(leaver, stayer, finish="abandon", match=match["match"])


async def is_barred(arena, player):
    standings = await arena.node.owned["rbc"].writer.standings()
    return player.name in [entrant.account.name for entrant in standings.barred]


@nelfe
@pytest.mark.parametrize("upheld_by", ["flag", "report", "leaver", None])
async def test_a_contested_abandon_keeps_its_mark_and_its_ban_starts_when_it_is_upheld(arena, upheld_by):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    for _ in range(3):
        await bob.answer("contest", match := await abandon(ann, bob))
    await arena.restart()
    await bob.open(ann, expect=403)
    assert (await arena.table())["games"] == 0
    await arena.wait(3600)
    assert not await is_barred(arena, bob)
    for unsaid in ({}, {"games": [{"winners": ["ann"]}]}):
        assert "whether it was one" in (await boss.act("settle", 400, result=3, **unsaid))["message"]
    await boss.act("settle", 400, result=3, abandon=True, games=[{"draw": True}])
    if upheld_by == "leaver":
        await bob.answer("confirm", match)
    else:
        decision = {"flag": {"abandon": True}, "report": {"uphold": "ann"}, None: {"abandon": False}}[
            upheld_by
        ]
        await boss.act("settle", result=3, **decision)
        outcome = "an abandon by bob" if upheld_by else "ann won, not an abandon"
        assert await logged(arena) == [("settled", f"result 3: {outcome}")]
    assert (await result(arena, 3))["finish"] == ("abandon" if upheld_by else "played")
    await arena.restart(downtime=800)
    assert await is_barred(arena, bob) == bool(upheld_by)
    await arena.wait(101)
    await bob.open(ann)


@pytest.mark.league(rules="nelfe", ban_marks=1)
async def test_whom_a_disputed_abandon_marks(arena):
    ann, bob, cy, boss = await enrol(arena, "ann", "bob", "cy", "boss")
    await bob.answer("contest", await ann.report(bob, ann, finish="abandon"))
    assert not await is_barred(arena, bob), "he never took that match up"

    await bob.report(ann, bob, finish="abandon", match=(await abandon(ann, bob))["match"])
    assert [await is_barred(arena, each) for each in (ann, bob)] == [True, True]
    await boss.act("void", results=[2])
    assert not await is_barred(arena, bob)

    match = await ann.open(cy)
    await cy.open(ann)
    await cy.report(ann, cy, match=match["match"])
    await ann.answer("contest", match)
    await ann.report(cy, ann, finish="abandon", match=match["match"])
    assert await is_barred(arena, cy), "reporting first is no way out"
    assert (await boss.act("settle", result=3, abandon=True))["subject"] == "result 3: an abandon by cy"


@nelfe
@pytest.mark.parametrize("decision", [{"uphold": "ann"}, {"games": [{"winners": ["ann"]}], "abandon": True}])
async def test_rival_accusations_are_settled_only_by_saying_who_left(arena, decision):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    await ann.report(bob, ann, finish="abandon", match=(await abandon(bob, ann))["match"])
    for unsaid in ({}, {"abandon": True}, {"abandon": False}):
        assert "different leavers" in (await boss.act("settle", 400, result=1, **unsaid))["message"]
    assert (await boss.act("settle", result=1, **decision))["subject"] == "result 1: an abandon by bob"


@pytest.mark.league(rules="nelfe", ban_marks=1)
async def test_a_leaver_who_accuses_first_is_marked_from_when_they_are_accused(arena):
    ann, bob, boss = await enrol(arena, "ann", "bob", "boss")
    match = await abandon(bob, ann)
    await arena.wait(600)
    await ann.report(bob, ann, finish="abandon", match=match["match"])
    assert [await is_barred(arena, each) for each in (ann, bob)] == [True, True]
    await arena.restart(downtime=600)
    assert [await is_barred(arena, each) for each in (ann, bob)] == [False, True]
    await boss.act("settle", result=1, uphold="bob")
    assert [await is_barred(arena, each) for each in (ann, bob)] == [True, False]


@nelfe
async def test_each_choice_on_the_form_says_whether_it_was_an_abandon(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    boss = await arena.browser("boss")
    with arena.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE accounts SET is_admin = true WHERE name = 'boss'")
    outcomes = {
        "abandon:ann": "an abandon by bob",
        "played:ann": "ann won, not an abandon",
        "played-draw:": "drawn, not an abandon",
    }
    for number, (choice, outcome) in enumerate(outcomes.items(), 1):
        await bob.answer("contest", await abandon(ann, bob))
        form = (await boss.visit(f"{SITE}/admin?result={number}")).text
        assert (f'value="{choice}"' in form, 'value="winner:' in form) == (True, False)
        await boss.submit(f"{SITE}/admin/settle", {"result": number, "choice": choice, "reason": "Seen."})
        assert (await arena.anyone.get(f"{API}/log"))["acts"][0]["subject"] == f"result {number}: {outcome}"
