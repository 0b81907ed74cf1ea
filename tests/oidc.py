"""A real OpenID Connect provider on loopback: npm's oidc-provider. It verifies any address that is typed."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests import needs

_LIBRARY = Path(sys.prefix, "node_modules", "oidc-provider", "lib", "index.js")
_TABLE = """
[sign_in]
issuer = "{issuer}"
client_id = "arena"
client_secret = "a secret: 100%"
name = "Campus"
"""


@contextmanager
def running_provider(site):
    """Yields the config's `[sign_in]` table for a server at that address."""
    library = needs.file(_LIBRARY, "oidc-provider, which `make test` installs where there is npm,")
    script = Path(__file__).with_name("oidc_provider.mjs")
    command = [needs.program("node"), script, library, site + "/sign-in/callback"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield _TABLE.format(issuer=next(filter(_is_address, process.stdout)).strip())
        finally:
            process.kill()


def _is_address(line):
    return line.startswith("http://")


@contextmanager
def with_provider(server, more=""):
    """Restart a running `ArenaServer` with a provider, its own `server.url`, and `more` under `[sign_in]`."""
    with running_provider(server.url) as table:
        server.stop()
        config, url = server.config or "", f'url = "{server.url}"'
        config, has_url = re.subn("(?m)^url = .*", url, config)
        server.config = config + ("" if has_url else f"\n[server]\n{url}") + table + more
        server.start()
        yield server


def sign_in(page, email):
    """Go through the provider, from a page of Arena's that links to it."""
    page.locator("a[href*='/sign-in/provider']").first.click()
    page.get_by_label("Campus email").fill(email)
    page.get_by_role("button", name="Continue").click()
    page.locator("header.top").wait_for()


def choose_username(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_role("button", name="Make my account").click()
    page.locator("#confirmation").wait_for()
