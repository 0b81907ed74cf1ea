"""Firefox for the tests of pages. Playwright drives only its own build, so this speaks Marionette."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager, suppress

from tests import needs
from tests.postgres import free_port
from tests.processes import wait_until

# Without DNS it can reach only the addresses that a test gives it.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    # These only save processor time.
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "layout.frame_rate": 10,
    # Scripts' errors then reach the log.
    "devtools.console.stdout.content": True,
}


class Firefox:
    """One tab. Elements are named by CSS selectors, and waited for."""

    def __init__(self, connection, log):
        self._stream = connection.makefile("rwb")
        self._log = log
        self._read()
        self.send("NewSession")

    def send(self, command, **parameters):
        body = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(body), body))
        self._stream.flush()
        _, _, error, reply = self._read()
        assert not error, error
        return reply.get("value") if isinstance(reply, dict) else reply

    def _read(self):
        length = b""
        while not length.endswith(b":"):
            byte = self._stream.read(1)
            assert byte, self._log.read_text()
            length += byte
        return json.loads(self._stream.read(int(length[:-1])))

    def open(self, url):
        self.send("Navigate", url=url)

    def evaluate(self, expression, *arguments):
        return self.send("ExecuteScript", script=f"return {expression}", args=arguments)

    def find(self, selector, text=""):
        """The first that is shown and holds that text."""
        search = """[...document.querySelectorAll(arguments[0])]
            .find(each => each.checkVisibility() && each.innerText.includes(arguments[1]))"""
        return wait_until(lambda: self.evaluate(search, selector, text))

    def click(self, selector, text=""):
        [element] = self.find(selector, text).values()
        self.send("ElementClick", id=element)

    def type(self, selector, text):
        [element] = self.find(selector).values()
        self.send("ElementSendKeys", id=element, text=text)

    def drag(self, source, target):
        start, end = (
            {"type": "pointerMove", "origin": self.find(each), "x": 0, "y": 0} for each in (source, target)
        )
        steps = [start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])


@contextmanager
def firefox(profile):
    """`profile` is an empty folder. An error in a page's script fails the test."""
    port, log = free_port(), profile / "firefox.log"
    preferences = _PREFERENCES | {"marionette.port": port}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [
        needs.program("firefox-esr"),
        "--headless",
        "--marionette",
        "--no-remote",
        "--profile",
        profile,
    ]
    environment = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}

    def connect():
        assert process.poll() is None, log.read_text()
        with suppress(ConnectionError):
            return socket.create_connection(("127.0.0.1", port), timeout=120)

    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            with wait_until(connect) as connection:
                yield Firefox(connection, log)
        finally:
            process.terminate()
    assert [line for line in log.read_text().splitlines() if "JavaScript error: http" in line] == []
