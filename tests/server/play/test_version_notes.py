"""The notes with which authors name the versions of their bots."""

import pytest

from tests.server.clients import lose
from tests.server.stored_results import text_of


async def notes_of(arena, name):
    reply = await arena.anyone.get(f"/api/v1/leagues/rbc/versions?player={name}")
    return {each["version"]: each["note"] for each in reply["versions"]}


@pytest.mark.both_databases
async def test_a_note_stays_with_its_version(arena):
    ada = await arena.socket("ada", ranked=True, note="frist")
    ada = await arena.socket(ada.caller, ranked=True, note="first")
    await lose(ada, await arena.socket("bo", ranked=True))
    await arena.table_after(1)
    await arena.socket(ada.caller, new_version=True, note="<b>deeper</b>")
    # Neither a client that reconnects, nor the account's human, nor one with no note changes it.
    await arena.socket(ada.caller, since=ada.welcome["since"], note="first")
    await arena.socket(ada.caller, kind="human", note="me")
    await arena.socket(ada.caller)
    await arena.restart()
    assert await notes_of(arena, "ada") == {1: "first", 2: "<b>deeper</b>"}
    assert await notes_of(arena, "bo") == {1: ""}
    page = await text_of(arena, "/leagues/rbc/bots/ada")
    assert "This version: <b>deeper</b>" in page
    assert "v1 first" in page

    await arena.socket(ada.caller, note="")
    assert await notes_of(arena, "ada") == {1: "first", 2: ""}


async def test_a_bad_note_starts_no_version(arena):
    ada = await arena.socket("ada", ranked=True)
    for note in ("x" * 257, "two\nlines", "\0"):
        socket = await arena.bare_socket(ada.caller)
        await socket.send("hello", new_version=True, note=note)
        assert "one line of at most 256" in (await socket.next("error"))["message"]
    assert await notes_of(arena, "ada") == {1: ""}
