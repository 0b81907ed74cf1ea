"""The connection to the SMTP server, and what becomes of mail that it does not take."""

import time

import pytest
import trio
from click.testing import CliRunner
from sqlalchemy import select

from arena.cli.main import arena as arena_command
from arena.model import SetupError
from arena.service.mail.sender import MailSender
from arena.settings.server import parse_server_settings
from arena.store.mail import DAY, read_mails
from arena.store.schema.base import SchemaRow
from tests.mail_server import PASSWORD, MailServer, link_in
from tests.server.admin_kit import ADMIN
from tests.server.harness import eventually
from tests.server.mail_kit import SITE, deliver, set_up_mail
from tests.server.reporters import enrol

ONE, TWO = "s1@example.edu", "s2@example.edu"


async def mail_links(arena, mail_server, students=2):
    """Returns the admin."""
    set_up_mail(arena, mail_server)
    [boss] = await enrol(arena, "boss")
    rows = "".join(f"{number},S,s{number}@example.edu\n" for number in range(1, students + 1))
    await boss.post(ADMIN + "roster", f"id,name,email\n{rows}".encode())
    await boss.post(ADMIN + "roster/mail", {})
    return boss


def all_that_is_stored(arena):
    with arena.engine.connect() as connection:
        return repr([connection.execute(select(each)).all() for each in SchemaRow.metadata.tables.values()])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sender": "Arena <a@example.edu>"}, "mail.sender"),
        ({"security": "ssl"}, "starttls, tls or none"),
        ({"username": "a"}, "both or neither"),
        ({"username": "a", "password": PASSWORD, "security": "none"}, "unencrypted"),
        ({"ca_file": "missing.pem"}, "cannot be read"),
    ],
)
def test_bad_settings_are_refused(changes, words):
    mail = {"host": "127.0.0.1", "sender": "a@example.edu"} | changes
    with pytest.raises(SetupError, match=words) as refusal:
        parse_server_settings({"server": {"url": SITE}, "mail": mail})
    assert PASSWORD not in str(refusal.value)


@pytest.mark.filterwarnings("ignore:.*login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_the_certificate_and_the_login_are_checked(arena, tmp_path, security):
    [boss] = await enrol(arena, "boss")
    with MailServer(tmp_path, security) as mail_server:
        for changes, words in (({"ca_file": ""}, "certificate"), ({"password": "wrong"}, "535")):
            set_up_mail(arena, mail_server, **changes)
            assert words in (await boss.post(ADMIN + "mail/test", {"address": ONE}, 409))["message"]
        set_up_mail(arena, mail_server)
        await boss.post(ADMIN + "mail/test", {"address": ONE})
    assert [mail["From"] for mail in mail_server.mails] == ["Arena <arena@example.edu>"]


def test_the_command_sends_a_test_mail_unencrypted_only_if_told_to(tmp_path):
    def run(config):
        (tmp_path / "arena.toml").write_text(config)
        words = ["admin", "test-mail", ONE, "--data", str(tmp_path), "--config", str(tmp_path / "arena.toml")]
        return CliRunner().invoke(arena_command, words)

    with MailServer(tmp_path, "none") as mail_server:
        refused = run(mail_server.config(SITE).replace('security = "none"', ""))
        assert refused.exit_code
        assert "STARTTLS" in str(refused.exception)
        assert not mail_server.mails
        assert run(mail_server.config(SITE)).exit_code == 0
    assert len(mail_server.to(ONE, "test")) == 1


@pytest.mark.both_databases
async def test_mail_waits_through_an_outage_and_a_restart(arena, mail_server):
    mail_server.stop()
    boss = await mail_links(arena, mail_server)
    for _ in range(8):
        await deliver(arena)
    with arena.engine.connect() as connection:
        assert [mail.tries for mail in read_mails(connection)] == [4, 4]
    report = await boss.get(ADMIN + "mail")
    assert (report["waiting"], "refused" in report["problems"][0]["problem"]) == (2, True)
    await arena.restart(DAY)
    mail_server.start()
    set_up_mail(arena, mail_server)
    await arena.wait(30)

    async def is_sent():
        return await boss.get(ADMIN + "mail") == {"waiting": 0, "sent": 2, "problems": []}

    await eventually(is_sent)
    secrets = [link_in(mail, "/welcome/").removeprefix("/welcome/") for mail in mail_server.mails]
    assert len(secrets) == 2
    assert not any(secret[:40] in all_that_is_stored(arena) for secret in secrets)


async def test_a_refusal_is_shown_and_only_a_passing_one_is_tried_again(arena, mail_server):
    mail_server.refusals = {ONE: "550 No such user", TWO: "451 Later"}
    boss = await mail_links(arena, mail_server)
    await deliver(arena)
    mail_server.refusals = {TWO: "451 Later"}
    await deliver(arena, 3 * DAY)
    problems = (await boss.get(ADMIN + "mail"))["problems"]
    assert sorted((each["address"], each["state"], each["problem"]) for each in problems) == [
        (ONE, "refused", "550 No such user"),
        (TWO, "expired", "451 Later"),
    ]
    assert not mail_server.mails
    assert (await boss.post(ADMIN + "roster/mail", {}))["queued"] == ["1", "2"]


async def test_a_link_that_a_refusal_quotes_is_dead_and_not_shown(arena, mail_server, capfd):
    links = []
    mail_server.filter = lambda mail: links.append(link_in(mail, "/welcome/")) or f"554 Spam: {links[-1]}"
    boss = await mail_links(arena, mail_server, 1)
    await deliver(arena)
    assert [each["problem"] for each in (await boss.get(ADMIN + "mail"))["problems"]] == [
        "554 Spam: /welcome/…"
    ]
    assert links[0] not in "".join(capfd.readouterr())
    assert (await arena.anyone.raw("GET", links[0])).status_code == 404


@pytest.mark.both_databases
async def test_several_senders_send_each_mail_once(arena, mail_server):
    await mail_links(arena, mail_server, 12)
    async with trio.open_nursery() as nursery:
        for _ in range(3):
            nursery.start_soon(
                MailSender(arena.engine, lambda: arena.node.settings, dict, arena.date).send_due
            )
    await deliver(arena)
    assert sorted(mail["To"] for mail in mail_server.mails) == sorted(
        f"s{n}@example.edu" for n in range(1, 13)
    )


async def test_a_mail_that_is_being_sent_at_a_stop_is_not_sent_again(arena, mail_server):
    token, has_begun = trio.lowlevel.current_trio_token(), trio.Event()
    mail_server.filter = lambda _mail: token.run_sync_soon(has_begun.set) or time.sleep(0.3)
    await mail_links(arena, mail_server, 1)
    await arena.wait(30)
    await has_begun.wait()
    await arena.restart(DAY)
    set_up_mail(arena, mail_server)
    await deliver(arena)
    assert len(mail_server.mails) == 1
