"""Writes a waiting mail at the moment that it is sent. It blocks on the database.

A link's secret is made only then, and only its digest is stored. So no database or backup ever holds a link.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection

from arena.accounts.tokens import digest
from arena.model import Account
from arena.model.times import to_the_minute
from arena.service.accounts.password_links import PATH, STUDENT_SECONDS, new_link_secret
from arena.service.mail.notices import Notice
from arena.service.mail.smtp import MailText
from arena.settings.server import ServerSettings
from arena.store.accounts import read_logins
from arena.store.addresses import accounts_with_address
from arena.store.mail import HOUR, Mail, MailKind, update_mails
from arena.store.password_links import Target, add_mailed_link, drop_links
from arena.store.roster import Student, read_students

CONFIRM_PATH = "/confirm-address/"
UNSUBSCRIBE_PATH = "/unsubscribe/"
RESET_SECONDS = HOUR


def accounts_to_reset(connection: Connection, address: str) -> list[Account]:
    """One that has no password gets none by mail, or it would outlast its place at the sign-in provider."""
    accounts = accounts_with_address(connection, address)
    logins = (login for account in accounts for login in read_logins(connection, id=account.id))
    return [login.account for login in logins if login.password_hash and not login.is_suspended]


@dataclass
class MailWriter:
    _connection: Connection
    _server: ServerSettings
    _notices: Mapping[str, Notice]
    _now: float
    link_digests: list[str] = field(default_factory=list)
    """Those of the links to passwords that it has made."""

    def is_needed(self, mail: Mail) -> bool:
        match mail.kind:
            case MailKind.STUDENT_LINK:
                return self._student(mail) is not None
            case MailKind.RESET:
                return self._server.has_passwords and bool(accounts_to_reset(self._connection, mail.address))
            case MailKind.CONFIRMATION:
                return True
        return mail.key in self._notices and self._notices[mail.key].address == mail.address

    def write(self, mail: Mail) -> MailText:
        """The text of a mail that `is_needed`. Its links work from now on."""
        if mail.kind.is_notice:
            return self._notice(mail)
        if mail.kind is MailKind.STUDENT_LINK:
            return self._student_link(mail)
        return self._reset(mail) if mail.kind is MailKind.RESET else self._confirmation(mail)

    def _student(self, mail: Mail) -> Student | None:
        for student in read_students(self._connection, roster_id=mail.roster_id):
            logins = read_logins(self._connection, id=student.account.id) if student.account else []
            is_as_it_was = student.email.lower() == mail.address and not any(each.is_admin for each in logins)
            if is_as_it_was and not student.has_joined:
                return student
        return None

    def _student_link(self, mail: Mail) -> MailText:
        student, expires_at = self._student(mail), self._now + STUDENT_SECONDS
        assert student
        drop_links(self._connection, student.target)
        link = self._password_link(mail, student.target, expires_at)
        step = "set up your account" if self._server.has_passwords else "sign in, and take your place"
        return MailText(
            f"Your link to join {self._server.name}",
            f"You are on the class roster of {self._server.name}. Open this link to {step}:\n\n{link}\n\n"
            f"It is for you alone, so do not pass it on."
            f" It works once, until {to_the_minute(expires_at)} UTC.\n",
        )

    def _reset(self, mail: Mail) -> MailText:
        links = "".join(
            f"Open this link to set a new password for {account.name}:\n\n"
            f"{self._password_link(mail, Target(account), self._now + RESET_SECONDS)}\n\n"
            for account in accounts_to_reset(self._connection, mail.address)
        )
        return MailText(
            f"Reset your password at {self._server.name}",
            f"{links}A link works once, for an hour. If you did not ask for this, you need do nothing.\n",
        )

    def _confirmation(self, mail: Mail) -> MailText:
        # It may go to a stranger, so it has none of the asker's words, not even their username.
        return MailText(
            f"Confirm your address at {self._server.name}",
            f"To confirm that this address is yours, open this link and sign in to {self._server.name}:\n\n"
            f"{self._own_link(mail, CONFIRM_PATH)}\n\nIt works until {to_the_minute(mail.expires_at)} UTC."
            " If you did not ask for this, you need do nothing.\n",
        )

    def _notice(self, mail: Mail) -> MailText:
        event, league, reader, _ = self._notices[mail.key]
        off = self._own_link(mail, UNSUBSCRIBE_PATH)
        return MailText(
            event.subject,
            f"{event.words}\n\n{self._server.url}/leagues/{league}{event.path}\n\n"
            f"This notice is for your account {reader.name} at {self._server.name}."
            f" To turn notices off:\n{off}\n",
            off,
        )

    def _password_link(self, mail: Mail, target: Target, expires_at: float) -> str:
        secret = new_link_secret(mail.maker_id)
        add_mailed_link(self._connection, target, digest(secret), expires_at, mail.address)
        self.link_digests.append(digest(secret))
        return self._server.url + PATH + secret

    def _own_link(self, mail: Mail, path: str) -> str:
        secret = secrets.token_hex(20)
        update_mails(self._connection, {"id": mail.id}, digest=digest(secret))
        return self._server.url + path + secret
