"""A sign-in provider on loopback that vouches for whatever the test says, without asking anyone."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import ECKey

from arena.settings.server import parse_server_settings
from tests.server.clients import Browser


def new_key():
    return ECKey.generate_key("P-256", auto_kid=True)


class MockProvider(ThreadingHTTPServer):
    """It takes a code any number of times, so that only Arena can refuse a replay."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.claims = {"sub": "someone"}
        """They replace the usual ones in the ID token, and None leaves one out."""
        self.userinfo = None
        self.is_down = False
        self.published = self.signing = new_key()
        self.answers = threading.Event()
        self.answers.set()

    def configure(self, arena, **settings):
        sign_in = {"issuer": self.url, "client_id": "arena", "client_secret": "hush", **settings}
        parsed = parse_server_settings({"server": {"url": arena.url}, "sign_in": sign_in})
        arena.node.settings = replace(arena.node.settings, url=parsed.url, sign_in=parsed.sign_in)

    async def visit(self, arena, subject, email=None, *, browser=None, path="/", **claims):
        """Sign in as that subject. Returns the browser, with the page that it ends at as its `page`."""
        self.claims = {"sub": subject, "email": email, "email_verified": True} | claims
        browser = browser or Browser(arena)
        browser.page = await browser.visit("/sign-in/provider", params={"next": path})
        return browser

    def id_token(self, nonce):
        now = int(time.time())
        usual = {"iss": self.url, "aud": "arena", "iat": now, "exp": now + 60, "nonce": nonce}
        claims = {name: value for name, value in (usual | self.claims).items() if value is not None}
        return jwt.encode({"alg": "ES256", "kid": self.signing.kid}, claims, self.signing)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mock, (path, _, query) = self.server, self.path.partition("?")
        if path == "/authorization_endpoint":
            asked = dict(parse_qsl(query))
            answer = urlencode({"state": asked["state"], "code": asked["nonce"]})
            self._send({}, 303, Location=f"{asked['redirect_uri']}?{answer}")
        elif path == "/jwks_uri":
            self._send({"keys": [mock.published.as_dict(private=False)]})
        elif path == "/userinfo_endpoint":
            self._send(mock.userinfo or {"sub": mock.claims["sub"]})
        else:
            names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            described = {"issuer": mock.url, "id_token_signing_alg_values_supported": ["ES256"]}
            self._send(described | {name: f"{mock.url}/{name}" for name in names})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.answers.wait(20)
        self._send(
            {"access_token": "a", "token_type": "Bearer", "id_token": self.server.id_token(form["code"])}
        )

    def _send(self, body, status=200, **headers):
        self.send_response(502 if self.server.is_down else status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_provider(arena):
    with MockProvider() as mock:
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        mock.configure(arena)
        try:
            yield mock
        finally:
            mock.answers.set()
            mock.shutdown()
