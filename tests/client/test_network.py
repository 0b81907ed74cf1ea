"""Proxies and certificates."""

import os
import shutil
import subprocess

import certifi
import pytest

from arena_client.network import CA_VARIABLES
from tests import needs
from tests.client.commands import assert_refused, run
from tests.client.proxy import Proxy, TlsFront, make_certificate


@pytest.fixture(autouse=True)
def _plain_network(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in (*CA_VARIABLES, "SSL_CERT_FILE", "SSL_CERT_DIR"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def front(server, certificate, cleanup):
    front = TlsFront(server.port, *certificate)
    cleanup.callback(front.close)
    return front


@pytest.fixture
def proxy_to(cleanup):
    def start(target):
        proxy = Proxy(target.port)
        cleanup.callback(proxy.close)
        return proxy

    return start


@pytest.fixture
def status(name, monkeypatch):
    def ask(url, **environment):
        with monkeypatch.context() as patch:
            for variable, value in environment.items():
                patch.setenv(variable, str(value))
            return run("status", url, name, "--league", "rbc")

    return ask


def test_the_variables_choose_the_proxy(server, proxy_to, status):
    proxy = proxy_to(server)
    for environment, is_used in [
        ({"HTTP_PROXY": proxy.url}, True),
        ({"http_proxy": proxy.url.removeprefix("http://")}, True),
        ({"ALL_PROXY": proxy.url}, True),
        ({"HTTPS_PROXY": proxy.url}, False),
        ({"HTTP_PROXY": proxy.url, "NO_PROXY": "localhost"}, True),
        ({"HTTP_PROXY": proxy.url, "NO_PROXY": "localhost, 127.0.0.0/8"}, False),
        ({"ALL_PROXY": "socks5://127.0.0.1:1", "no_proxy": "*"}, False),
    ]:
        proxy.requests.clear()
        assert status(server.url, **environment).exit_code == 0, environment
        assert bool(proxy.requests) == is_used, environment


def test_a_proxy_that_fails_is_named_without_its_password(server, front, proxy_to, status):
    proxy = proxy_to(server)
    through = f"through the proxy http://127.0.0.1:{proxy.port}: "
    for url in (server.url, front.url):
        result = status(url, ALL_PROXY=proxy.url.replace("cret", "wrong"))
        assert_refused(result, through + "the proxy answered HTTP 407.")
    for unusable in (proxy.url.replace("http", "socks5"), proxy.url + "x"):
        result = status(server.url, ALL_PROXY=unusable)
        assert_refused(result, "SOCKS is not supported")
        assert "cret" not in result.output
    proxy.close()
    assert_refused(status(server.url, ALL_PROXY=proxy.url), through + "Connection refused.")


def test_where_certificates_are_found(front, certificate, status, tmp_path, monkeypatch):
    ours, others = certificate[0], certifi.where()
    shutil.copy(ours, tmp_path)
    subprocess.run([needs.program("openssl"), "rehash", tmp_path], check=True, capture_output=True)
    for environment in (
        {"REQUESTS_CA_BUNDLE": ours, "CURL_CA_BUNDLE": others},
        {"REQUESTS_CA_BUNDLE": tmp_path},
        {"REQUESTS_CA_BUNDLE": "", "CURL_CA_BUNDLE": ours},
        {"SSL_CERT_FILE": ours},
    ):
        assert status(front.url, **environment).exit_code == 0, environment
    for environment in ({}, {"REQUESTS_CA_BUNDLE": others, "SSL_CERT_FILE": ours}):
        assert_refused(status(front.url, **environment), "its certificate is not trusted (self")
    assert_refused(status(front.url, CURL_CA_BUNDLE=tmp_path / "none"), "which CURL_CA_BUNDLE names")
    monkeypatch.setattr(certifi, "where", lambda: ours)
    assert status(front.url).exit_code == 0


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_game_through_a_proxy(server, front, certificate, proxy_to, connect, rival, name, scheme):
    target = front if scheme == "https" else server
    proxy = proxy_to(target)
    # Only the proxy knows the way: the port that the client is given leads nowhere.
    closed = Proxy(target.port)
    closed.close()
    environment = {f"{scheme}_proxy": proxy.url, "REQUESTS_CA_BUNDLE": str(certificate[0])}
    connect(url=f"{scheme}://127.0.0.1:{closed.port}", **environment)
    assert rival.play_out(rival.challenge(name))["reason"] == "turn_limit"
