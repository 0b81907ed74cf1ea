import pytest

from tests.server.mock_provider import mock_provider


@pytest.fixture
async def provider(arena):
    with mock_provider(arena) as mock:
        yield mock
