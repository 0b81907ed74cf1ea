"""The socket that keeps a front page fresh."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.web.http.bridge import in_asyncio
from arena.web.http.sockets import Socket
from arena.web.pages.feed import _Audience, in_terms_of
from arena.web.pages.standings.leaderboard_view import LeaderboardView
from tests.server.clients import PlaySocket, lose
from tests.server.harness import eventually
from tests.server.stored_results import service_of, words


def spelt_out(earlier, parts):
    return [line for part in parts for line in ([part] if isinstance(part, str) else earlier[slice(*part)])]


class Watcher(PlaySocket):
    lines = ()

    async def until(self, phrase):
        while phrase not in words(" ".join(self.lines)):
            parts = (await in_asyncio(self.ws.receive(timeout=20))).json()
            earlier, self.lines = self.lines, spelt_out(self.lines, parts)
            assert self.lines != earlier
            self.seen.append(parts)


@pytest.mark.league(rush_games=1, games_to_list=1)
async def test_each_view_is_rendered_once_for_all_and_sent_only_when_it_changes(arena, monkeypatch):
    rendered, render = [], LeaderboardView.render
    monkeypatch.setattr(LeaderboardView, "render", lambda *both: rendered.append(both) or render(*both))
    watchers = [Watcher(arena.anyone) for _ in range(3)]
    for watcher, query in zip(watchers, ("", "", "?q=AD&kind=bot"), strict=True):
        await watcher.open(f"{arena.url}/leagues/rbc/live{query}")
        await watcher.until("ranked games of all versions 0")
    count = len(rendered)
    service_of(arena).has_changed.set()

    async def was_rendered_again():
        return len(rendered) > count

    await eventually(was_rendered_again)
    await lose(*[await arena.socket(name, ranked=True) for name in ("ada", "bo")])
    for watcher in watchers:
        await watcher.until("2 ada v1")
        await watcher.close()
    assert len(rendered) == len(set(rendered))
    assert ['<tr data-key="bot:bo">' in watcher.lines for watcher in watchers] == [True, True, False]

    async def is_closed():
        return not service_of(arena).publisher.spectators

    await eventually(is_closed)


def test_a_reader_that_is_behind_is_kept_one_whole_page_and_no_backlog():
    def with_unsent(size):
        return Socket(SimpleNamespace(transport=SimpleNamespace(get_write_buffer_size=lambda: size)))

    quick, slow = with_unsent(0), with_unsent(1)
    audience = _Audience({quick, slow})
    for page in ("a\nb", "a\nc", "a\nc", "d\na\nc"):
        audience.show(page)
    assert list(map(json.loads, quick._outbox)) == [["a", "b"], [[0, 1], "c"], ["d", [0, 2]]]
    assert list(map(json.loads, slow._outbox)) == [["d", "a", "c"]]


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from("abcde"))] * 2)
def test_changes_spell_out_the_new_lines(earlier, lines):
    assert spelt_out(earlier, in_terms_of(earlier, lines)) == lines
