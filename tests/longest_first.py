"""Orders the files so that the workers finish together: `make test` hands each a whole file at a time."""

# Long files, and those that mostly wait, come first. The short ones then fill the gaps at the end.
_FIRST = (
    "tests/end_to_end/test_faults.py",
    "tests/end_to_end/test_nodes.py",
    "tests/end_to_end/test_stock_clients.py",
    "tests/server/settings/test_many_leagues.py",
    "tests/server/fuzzing/",
    "tests/core/test_scheduler_simulation.py",
    "tests/core/test_unsettled_simulation.py",
    "tests/server/api/test_roles.py",
    "tests/server/releases/test_second_release_in_play.py",
    "tests/server/pages/test_small_screens.py",
    "tests/site/",
    "tests/end_to_end/",
    "tests/client/",
    "tests/local/",
    "tests/server/",
)


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=_place)


def _place(item):
    return next((place for place, start in enumerate(_FIRST) if item.nodeid.startswith(start)), len(_FIRST))
