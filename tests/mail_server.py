"""A real SMTP server on loopback, which by default asks for STARTTLS and a login.

Give Arena `settings(url)` as a dict or `config(url)` as TOML, and read its mail with `wait_for`.
"""

import email
import email.policy
import json
import re
import socket
import ssl
import time
from urllib.parse import urlsplit

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USERNAME, PASSWORD = "arena", "the mail password"


def link_in(mail, path):
    """The path of the mail's link that begins so, such as "/welcome/"."""
    return urlsplit(re.search(rf"https?://[^/\s]+{path}\S*", mail.get_content())[0]).path


class MailServer:
    def __init__(self, folder, security="starttls"):
        self.security = security
        self.mails = []
        """Each is an `EmailMessage`, with the envelope's `recipients`."""
        self.refusals = {}
        """The reply, such as "550 No such user", for each address that it does not take."""
        self.filter = lambda _mail: None
        """May give a reply that refuses a whole mail."""
        authority, self.ca_file = trustme.CA(), folder / "mail-ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self._tls)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._controller = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_error):
        self.stop()

    def start(self):
        options = {
            "starttls": {"tls_context": self._tls, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": self._tls, "auth_require_tls": False},
            "none": {},
        }[self.security]
        options |= {"authenticator": self._log_in, "server_hostname": "localhost", "ready_timeout": 30}
        self._controller = Controller(self, "127.0.0.1", self.port, **options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    def settings(self, url, **changes):
        """The config file's tables, for a server that people reach at `url`."""
        mail = {
            "host": "127.0.0.1",
            "port": self.port,
            "sender": "arena@example.edu",
            "security": self.security,
        }
        if self.security != "none":
            mail |= {"username": USERNAME, "password": PASSWORD, "ca_file": str(self.ca_file)}
        return {"server": {"url": url}, "mail": mail | changes}

    def config(self, url):
        return "".join(
            f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
            for name, table in self.settings(url).items()
        )

    def to(self, address, subject=""):
        return [mail for mail in self.mails if address in mail.recipients and subject in mail["Subject"]]

    def wait_for(self, address, subject="", seconds=60):
        """The latest mail to that address with those words in its subject. It blocks."""
        deadline = time.monotonic() + seconds
        while not (found := self.to(address, subject)):
            assert time.monotonic() < deadline, f"No mail came for {address}."
            time.sleep(0.05)
        return found[-1]

    def _log_in(self, _server, _session, _envelope, _mechanism, login):
        is_right = (login.login, login.password) == (USERNAME.encode(), PASSWORD.encode())
        return AuthResult(success=is_right, handled=False)

    async def handle_RCPT(self, _server, _session, envelope, address, _options):  # noqa: N802
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients = envelope.rcpt_tos
        if not (refusal := self.filter(mail)):
            self.mails.append(mail)
        return refusal or "250 OK"
