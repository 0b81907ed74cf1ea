import pytest

from tests import browser


@pytest.fixture(scope="module")
def chromium():
    """No longer than a module: Playwright keeps an asyncio loop running, and other tests need their own."""
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    with browser.new_page(chromium) as page:
        yield page
