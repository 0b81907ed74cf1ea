from pathlib import Path

import pytest

from arena.store.accounts import find_login
from arena.store.database import locate, open_database
from arena.store.games import GameFilter, list_games
from arena.store.profiles import find_profile
from tests.stored_accounts import stored_account


@pytest.mark.both_databases
def test_a_name_with_nul_in_it_is_nobodys(database):
    with open_database(locate(Path(), database)) as engine, engine.connect() as connection:
        ada = stored_account(engine, "Ada")
        assert find_profile(engine, "ADA").account == ada
        assert find_profile(engine, "Ada\0") is None
        assert find_login(connection, "Ada\0") is None
        assert list_games(engine, "rbc", GameFilter(player="Ada\0"), 10) == []
