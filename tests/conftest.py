import pytest

from tests import browser
from tests.postgres import Postgres


@pytest.fixture(scope="module")
def chromium():
    """No longer than a module: Playwright keeps an asyncio loop running, and other tests need their own."""
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    with browser.new_page(chromium) as page:
        yield page


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def database(request, tmp_path):
    """The URL of an empty database: SQLite, or each kind in turn under the marker `both_databases`."""
    if getattr(request, "param", "sqlite") == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/arena.sqlite3"
