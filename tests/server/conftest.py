import inspect

import argon2
import pytest
from trio.testing import MockClock

from arena.store.database import locate
from arena.web.http import bridge
from tests.server.harness import Arena


def run(main, **_options):
    # The clock runs in real time, because sockets do, and is jumped by hand over long waits.
    return bridge.run(main, clock=MockClock(rate=1))


@pytest.hookimpl(tryfirst=True)
def pytest_itemcollected(item):
    if inspect.iscoroutinefunction(item.obj):
        item.add_marker(pytest.mark.trio(run=run))


@pytest.fixture
def league_settings(request):
    marker = request.node.get_closest_marker("league")
    return marker.kwargs if marker else {}


@pytest.fixture
async def arena(database, nursery, league_settings, migrated):
    arena = Arena(locate(None, database), nursery, {"rbc": league_settings})
    await arena.start()
    yield arena
    await arena.stop()


@pytest.fixture(autouse=True)
def _quick_hashes(request, monkeypatch):
    """For servers in the test's process. Those of tests/end_to_end and tests/site hash at full cost."""
    if not request.node.get_closest_marker("real_hashes"):
        monkeypatch.setattr("arena.accounts.accounts._HASHER", argon2.PasswordHasher(1, 8, 1))
