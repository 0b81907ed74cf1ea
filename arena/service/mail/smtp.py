"""Speaks to the SMTP server. All of it blocks, so call it in a thread."""

import hashlib
import re
import smtplib
import ssl
from contextlib import suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from typing import NamedTuple
from urllib.parse import urlsplit

from arena.settings.mail import MailSettings, is_address
from arena.settings.server import ServerSettings

_TIMEOUT_SECONDS = 30
_LONGEST_PROBLEM = 300
# Folding a header at the usual 78 characters would encode the link in `List-Unsubscribe`.
_POLICY = SMTP.clone(max_line_length=998, cte_type="7bit")
_SECRET = re.compile("[0-9a-f]{20,}")


class MailText(NamedTuple):
    subject: str
    """It never holds a user's text."""
    body: str
    unsubscribe_url: str = ""


class MailFailure(Exception):
    """Why a mail was not sent, in words for an admin."""

    def __init__(self, error: Exception, *, is_permanent: bool = False) -> None:
        cause = str(error) or type(error).__name__
        if isinstance(error, smtplib.SMTPResponseException):
            said = error.smtp_error
            cause = f"{error.smtp_code} {said.decode(errors='replace') if isinstance(said, bytes) else said}"
        # A spam filter may quote the link that it dislikes.
        words = "".join(each if each.isprintable() else " " for each in _SECRET.sub("…", cause))
        super().__init__(" ".join(words.split())[:_LONGEST_PROBLEM])
        self.is_permanent = is_permanent


class SmtpSession:
    """A connection that is secured and logged in. Whatever goes wrong raises `MailFailure`."""

    def __init__(self, server: ServerSettings, settings: MailSettings) -> None:
        self._sender = Address(server.name, addr_spec=settings.sender)
        self._host = urlsplit(server.url).hostname
        try:
            self._smtp = _connect(settings, self._host)
        except (OSError, UnicodeError) as error:
            raise MailFailure(error) from None

    def send(self, address: str, text: MailText, key: str) -> None:
        """Send a mail to one address. The same key gives the same `Message-ID`."""
        if not is_address(address):
            raise MailFailure(
                ValueError("That is not an address that Arena can write to."), is_permanent=True
            )
        try:
            self._smtp.sendmail(self._sender.addr_spec, [address], self._message(address, text, key))
        except smtplib.SMTPRecipientsRefused as error:
            code, said = error.recipients[address]
            raise MailFailure(smtplib.SMTPResponseException(code, said), is_permanent=code >= 500) from None
        except smtplib.SMTPDataError as error:
            raise MailFailure(error, is_permanent=error.smtp_code >= 500) from None
        except OSError as error:
            # That includes a refused sender, which is no fault of this mail's.
            raise MailFailure(error) from None

    def close(self) -> None:
        with suppress(OSError):
            self._smtp.quit()
        self._smtp.close()

    def _message(self, address: str, text: MailText, key: str) -> bytes:
        message = EmailMessage(_POLICY)
        message["From"], message["To"], message["Subject"] = self._sender, address, text.subject
        message["Date"] = formatdate(usegmt=True)
        unique = hashlib.sha256(f"{self._host} {key}".encode()).hexdigest()[:32]
        message["Message-ID"] = f"<{unique}@{self._sender.domain}>"
        message["Auto-Submitted"] = "auto-generated"
        if text.unsubscribe_url:
            message["List-Unsubscribe"] = f"<{text.unsubscribe_url}>"
            message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
        message.set_content(text.body)
        return message.as_bytes()


def _connect(settings: MailSettings, own_host: str | None) -> smtplib.SMTP:
    context = ssl.create_default_context(cafile=settings.ca_file or None)
    where = settings.host, settings.port or settings.usual_port, own_host
    if settings.security == "tls":
        smtp: smtplib.SMTP = smtplib.SMTP_SSL(*where, timeout=_TIMEOUT_SECONDS, context=context)
    else:
        smtp = smtplib.SMTP(*where, timeout=_TIMEOUT_SECONDS)
    try:
        if settings.security == "starttls":
            smtp.starttls(context=context)
        if settings.username:
            smtp.login(settings.username, settings.password)
    except BaseException:
        smtp.close()
        raise
    return smtp
