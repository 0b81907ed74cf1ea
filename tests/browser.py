"""Chromium for the tests of pages."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests import needs

_AXE = Path(sys.prefix, "node_modules", "axe-core", "axe.min.js")
CUT_OFF = Path(__file__).with_name("cut_off.js").read_text()
"""A script's function, which lists what a reader of the page cannot see whole."""


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    # The shell is the same engine, without the window that costs half of a short test.
    program = shutil.which("chromium-headless-shell") or needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def new_page(browser, **options):
    """A page with cookies of its own. A script error or a breach of the security policy fails the test."""
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield page
    assert errors == []


def assert_usable(page):
    """Nothing scrolls sideways on a phone, and axe-core finds nothing serious in either theme."""
    size = page.viewport_size
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375, page.url
    page.set_viewport_size(size)
    page.evaluate(
        needs.file(_AXE, "axe-core, which `make test` installs where there is npm,").read_text() + ";0"
    )
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        # A row that is fading in has less contrast than it will have.
        page.evaluate("document.getAnimations().forEach(each => each.finish())")
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not serious, (page.url, scheme, [(each["id"], each["nodes"][0]) for each in serious])
