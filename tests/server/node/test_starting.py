import sqlite3

import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from arena.leagues.config import default_leagues
from arena.model import SetupError
from arena.service.node.node import open_node
from arena.store.database import open_database


@pytest.mark.parametrize("write", ["INSERT INTO leagues", "UPDATE leagues", "INSERT INTO nodes"])
async def test_a_start_on_a_full_disk_is_explained(tmp_path, write):
    with open_database(tmp_path / "arena.sqlite3") as engine:

        @event.listens_for(engine, "before_cursor_execute")
        def refuse(connection, cursor, statement, *rest):
            if statement.startswith(write):
                raise OperationalError(write, None, sqlite3.OperationalError("database or disk is full"))

        explained = pytest.RaisesExc(SetupError, match="disk is full")
        with pytest.RaisesGroup(explained, allow_unwrapped=True, flatten_subgroups=True):
            async with open_node(engine, default_leagues()) as node:
                await node.join("http://127.0.0.1:8000")
