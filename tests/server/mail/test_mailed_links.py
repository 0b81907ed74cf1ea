"""Students' links, confirming an address, and resetting a password."""

import pytest

from arena.store.mail import DAY, HOUR, MailKind, add_mail
from tests.mail_server import link_in
from tests.server.admin_kit import ADMIN, acts
from tests.server.clients import Browser, Caller
from tests.server.leaving.kit import dump
from tests.server.mail_kit import SITE, confirm, deliver, set_up_mail
from tests.server.reporters import enrol
from tests.server.submission_kit import submit

ONE, TWO, ANN = "one@example.edu", "two@example.edu", "ann@example.edu"
ROSTER = b"id,name,email,username\n1,One,One@example.edu,\n2,Two,two@example.edu,two\n3,Three,,\n"
NEW = {"password": "a new password"}


@pytest.fixture
async def boss(arena, mail_server):
    set_up_mail(arena, mail_server)
    [boss] = await enrol(arena, "boss")
    await boss.post(ADMIN + "roster", ROSTER)
    return boss


async def ask_for_reset(arena, address, **options):
    return await Browser(arena).submit(
        "/forgot-password", {"address": address}, allow_redirects=False, **options
    )


async def status_of(arena, path):
    return (await arena.anyone.raw("GET", path)).status_code


async def test_with_no_mail_set_up_no_page_offers_it(arena):
    [boss] = await enrol(arena, "boss")
    await boss.post(ADMIN + "roster", ROSTER)
    browser = Browser(arena)
    browser.session.cookies["arena_session"] = boss.auth
    for path in ("/sign-in", "/account", "/admin/roster"):
        page = await browser.visit(path)
        assert page.ok
        assert not any(words in page.text for words in ("Mail", "/mail", "forgot", "/account/address"))
    assert (await ask_for_reset(arena, ANN)).status_code == 404
    assert "[mail]" in (await boss.post(ADMIN + "roster/mail", {}, 404))["message"]


@pytest.mark.both_databases
async def test_students_get_one_link_each_which_confirms_their_address(arena, boss, mail_server):
    first = await boss.post(ADMIN + "roster/mail", {})
    assert first == {"queued": ["1", "2"], "already_served": [], "without_address": ["3"]}
    for request in ({}, {"renew": True}, {"roster_ids": ["1"], "renew": True}):
        assert (await boss.post(ADMIN + "roster/mail", request))["queued"] == []
        await deliver(arena)
    await deliver(arena, HOUR)
    assert (await boss.post(ADMIN + "roster/mail", {"roster_ids": ["1"]}))["queued"] == []
    assert [mail.recipients for mail in mail_server.mails] == [[ONE], [TWO]]
    assert (await acts(boss)).count(("mailed student links", "2 students")) == 1

    assert (await boss.post(ADMIN + "roster/mail", {"roster_ids": ["1"], "renew": True}))["queued"] == ["1"]
    await deliver(arena)
    old, new = (link_in(mail, "/welcome/") for mail in mail_server.to(ONE))
    assert await status_of(arena, old) == 404
    student = Browser(arena)
    page = await student.submit(new, NEW | {"username": "uno"})
    assert "confirmed <strong>one<wbr>@example.edu" in page.text
    await boss.post(ADMIN + "roster/unclaim", {"roster_id": "1"})
    assert "You have confirmed" not in (await student.visit("/account")).text


async def test_a_link_that_was_not_mailed_confirms_nothing(arena, boss):
    [link] = (await boss.post(ADMIN + "roster/links", {"roster_ids": ["2"]}))["links"]
    assert "Confirm an address" in (await Browser(arena).submit(link["path"], NEW)).text


async def test_correcting_an_address_ends_the_links_that_went_astray(arena, boss, mail_server):
    await boss.post(ADMIN + "roster/mail", {"roster_ids": ["2"]})
    await deliver(arena)
    link = link_in(mail_server.mails[0], "/welcome/")
    assert await status_of(arena, link) == 200
    mail_server.stop()
    await boss.post(ADMIN + "roster/mail", {"roster_ids": ["1"]})
    await boss.post(ADMIN + "roster", ROSTER.replace(b"example.edu", b"example.org"))
    assert await status_of(arena, link) == 404
    mail_server.start()
    assert (await boss.post(ADMIN + "roster/mail", {}))["queued"] == ["1", "2"]
    await deliver(arena, HOUR)
    assert [mail["To"] for mail in mail_server.mails[1:]] == ["one@example.org", "two@example.org"]


@pytest.mark.league(bots="hosted", members="roster")
async def test_an_admin_with_a_stake_cannot_mail_links(arena, boss, mail_server):
    await boss.post(ADMIN + "roster?link_existing=true", b"id,name,username\n9,Boss,boss\n")
    await boss.post(ADMIN + "roster/mail", {"roster_ids": ["1"]})
    await deliver(arena)
    await submit(boss, "# a bot")
    await boss.post(ADMIN + "roster/mail", {}, 403)
    assert await status_of(arena, link_in(mail_server.mails[0], "/welcome/")) == 403
    assert (await boss.get(ADMIN + "mail"))["waiting"] == 0


async def test_an_address_is_confirmed_only_by_the_account_that_asked(arena, boss, mail_server):
    ann, bob = await arena.browser("buy-things"), await arena.browser("bob")
    form = {"address": ANN, "password": "password"}
    assert (await ann.submit("/account/address", form | {"password": "wrong"})).status_code == 401
    assert (await ann.submit("/account/address", form)).ok
    await deliver(arena)
    [mail] = mail_server.mails
    assert "buy-things" not in mail.as_string()
    link = link_in(mail, "/confirm-address/")
    assert (await bob.submit(link)).status_code == 404
    assert "ann<wbr>@example.edu" in (await ann.visit(link)).text
    assert "You have confirmed" not in (await ann.visit("/account")).text
    assert "confirmed <strong>ann<wbr>@example.edu" in (await ann.submit(link)).text
    assert (await ann.visit(link)).status_code == 404

    await bob.submit("/account/address", form | {"address": TWO})
    await deliver(arena)
    await arena.wait(DAY)
    assert (await bob.submit(link_in(mail_server.to(TWO)[0], "/confirm-address/"))).status_code == 404


@pytest.mark.both_databases
async def test_nobody_can_have_strangers_mailed_at_will(arena, boss):
    async def statuses(browser, addresses):
        forms = ({"address": each, "password": "password"} for each in addresses)
        return [(await browser.submit("/account/address", form)).status_code for form in forms]

    ann, bob = await arena.browser("ann"), await arena.browser("bob")
    bad = [
        f"{ONE}, {TWO}",
        f"{ONE}\r\nBcc: {TWO}",
        f"<{ONE}>",
        "=?utf-8?q?a=0A?=@example.edu",
        "a%b@example.edu",
    ]
    assert await statuses(ann, bad) == [400] * 5
    assert await statuses(
        ann, ["o.ne@example.edu", ONE.upper(), "one+1@example.edu", ONE, TWO, TWO, ANN]
    ) == [
        200,
        200,
        200,
        429,
        200,
        200,
        429,
    ]
    assert await statuses(bob, [ONE]) == [429]


@pytest.mark.both_databases
async def test_a_reset_goes_only_to_a_confirmed_address_and_works_once(arena, boss, mail_server):
    await arena.register("ann")
    await arena.anyone.post(
        "/api/v1/accounts", {"username": "bob", "password": "password", "email": TWO}, 201
    )
    confirm(arena, "ann")
    await ask_for_reset(arena, TWO)
    for _ in range(2):
        await ask_for_reset(
            arena, ANN.upper(), headers={"Host": "localhost", "X-Forwarded-Host": "localhost"}
        )
    await deliver(arena)
    assert [mail.recipients for mail in mail_server.mails] == [[ANN], [ANN]]
    first, second = (link_in(mail, "/welcome/") for mail in mail_server.mails)
    assert SITE + first in mail_server.mails[0].get_content()
    await Caller(arena, ("ann", "password")).get("/api/v1/tokens")
    assert (await Browser(arena).submit(first, NEW)).ok
    await Caller(arena, ("ann", "password")).get("/api/v1/tokens", 401)
    await Caller(arena, ("ann", NEW["password"])).get("/api/v1/tokens")
    assert [await status_of(arena, link) for link in (first, second)] == [404, 404]
    await ask_for_reset(arena, ANN)
    await deliver(arena)
    assert len(mail_server.to(ANN)) == 3


async def test_a_reset_link_ends_after_an_hour_or_with_its_address(arena, boss, mail_server):
    ann = await arena.browser("ann")
    confirm(arena, "ann")
    await ask_for_reset(arena, ANN)
    await deliver(arena)
    await arena.wait(HOUR)
    await ask_for_reset(arena, ANN)
    await ann.submit("/account/address", {"address": TWO, "password": "password"})
    await deliver(arena)
    old, new = (link_in(mail, "/welcome/") for mail in mail_server.to(ANN))
    assert [await status_of(arena, link) for link in (old, new)] == [404, 200]
    await ann.submit(link_in(mail_server.to(TWO)[0], "/confirm-address/"))
    assert await status_of(arena, new) == 404


async def test_a_reset_answers_and_is_limited_alike_with_and_without_an_account(arena, boss):
    async def answers(address):
        replies = [await ask_for_reset(arena, address) for _ in range(4)]
        return [(each.status_code, each.cookies.get("arena_done"), len(each.text)) for each in replies]

    await arena.register("ann")
    confirm(arena, "ann")
    known = await answers(ANN)
    assert known == await answers(ONE)
    assert [status for status, *_ in known] == [303, 303, 303, 429]
    more = [(await ask_for_reset(arena, f"a{number}@example.edu")).status_code for number in range(25)]
    assert more == [303] * 24 + [429]
    await arena.wait(HOUR)
    assert (await ask_for_reset(arena, ANN)).status_code == 303


async def test_an_admins_link_ends_the_address_that_a_thief_confirmed(arena, boss, mail_server):
    await arena.register("ann")
    confirm(arena, "ann")
    link = await boss.post(ADMIN + "reset-password", {"username": "ann"})
    assert (await Browser(arena).submit(link["path"], NEW)).ok
    await ask_for_reset(arena, ANN)
    await deliver(arena)
    assert mail_server.mails == []


async def test_deleting_an_account_resets_no_limit_on_mail_to_others(arena, boss):
    async def ask(browser):
        confirmation = await browser.submit("/account/address", {"address": ONE, "password": "password"})
        return confirmation.status_code, (await ask_for_reset(arena, TWO)).status_code

    ann = Browser(arena)
    await ann.submit("/sign-up", {"username": "ann", "password": "password", "email": TWO})
    assert [await ask(ann) for _ in range(3)] == [(200, 303)] * 3
    assert "is deleted" in (await ann.submit("/account/delete", {"password": "password"})).text
    bob = await arena.browser("bob")
    assert await ask(bob) == (429, 429)
    await deliver(arena, DAY + HOUR)
    assert ONE not in "".join(dump(arena)["mails"])


async def test_confirmations_have_a_limit_for_the_whole_server(arena, boss):
    ann, form = await arena.browser("ann"), {"address": ANN, "password": "password"}
    with arena.engine.begin() as connection:
        for number in range(999):
            add_mail(connection, MailKind.CONFIRMATION, f"{number}@example.edu", arena.date(), state="sent")
    assert [(await ann.submit("/account/address", form)).status_code for _ in range(2)] == [200, 429]
