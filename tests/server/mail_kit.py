"""What the tests of mail share."""

from dataclasses import replace

from arena.service.mail.sender import LOOK_SECONDS
from arena.settings.server import parse_server_settings
from arena.store.addresses import confirm_address
from tests.server.submission_kit import account_of

SITE = "https://arena.example.edu"
"""Only ever text in a mail: the tests take a link's path to the server on loopback."""


def set_up_mail(arena, mail_server, **changes):
    made = parse_server_settings(mail_server.settings(SITE, **changes))
    arena.node.settings = replace(arena.node.settings, url=made.url, mail=made.mail)


async def deliver(arena, after=LOOK_SECONDS):
    """Let that long pass, and send what is then due."""
    await arena.wait(after)
    await arena.node.mail_sender.send_due()


def confirm(arena, *names):
    """Give each account the confirmed address NAME@example.edu."""
    for name in names:
        account = account_of(arena, name)
        with arena.engine.begin() as connection:
            confirm_address(connection, account, f"{name}@example.edu")
