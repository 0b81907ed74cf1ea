import pytest
import trio

from tests.server.harness import eventually


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
async def test_the_leagues_writers_do_not_use_up_the_connections(arena):
    arena.leagues = {f"league{number}": {} for number in range(26)}
    await arena.restart()

    async def all_are_open():
        return len(arena.ladder.halls) == 26

    await eventually(all_are_open)
    with trio.fail_after(20):
        for hall in arena.ladder.halls.values():
            hall.journal.batch()
            await hall.journal.flushed()
    await arena.register("ada")
