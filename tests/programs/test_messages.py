"""What a program's replies say, as spectators get it."""

import json

import pytest

from arena.games.programs import Description, Exec
from arena.games.programs.replies import read_reply
from arena.referee import Event, Referee, Verb
from arena.referee.timing import Timing
from arena.web.pages.games.plain_frames import PlainFrames


def reply_with(*messages):
    return json.dumps({"turns": {"0": {"default": ""}}, "messages": messages})


@pytest.mark.parametrize(("public", "shown"), [(True, ["Hello"]), (False, ["Hello", "Psst"])])
def test_a_game_that_is_watched_live_shows_no_private_message(public, shown):
    referee = Referee(Exec(described=Description(public=public)), Timing())
    for dealt in "1", reply_with({"text": "Hello"}, {"text": "Psst", "from": 0, "to": [1]}):
        referee.replay(Event(Verb.DEAL, None, dealt))
    assert [each["text"] for each in PlainFrames(referee).picture()["messages"]] == shown


@pytest.mark.parametrize("stranger", [{"from": 2}, {"from": -1}, {"to": [0, 2]}])
def test_a_message_names_only_the_games_sides(stranger):
    with pytest.raises(ValueError, match="a message names side"):
        read_reply(reply_with({"text": "Hello", **stranger}), 2, frozenset())
