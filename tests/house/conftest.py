import random

import pytest


@pytest.fixture(autouse=True)
def _seeded():
    """The bots draw from the global generator."""
    before = random.getstate()
    random.seed(1)
    yield
    random.setstate(before)
