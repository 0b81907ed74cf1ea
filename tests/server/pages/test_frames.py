"""The frames of games of any shape, which spectators get while the game runs."""

import json
import random

from arena.games.picture import checked_picture
from arena.games.trails import Trails
from arena.referee import Referee, Terms, Timing
from arena.web.pages.games.frames import FrameBuilder, encode_frames
from tests.games.tiny import SealedBids, Solo


def started(game, by_points=False):
    referee = Referee(*Terms(game, Timing(), by_points), dice=random.Random(1))
    for command in (referee.take, referee.declare_ready):
        for side in referee.sides:
            command(side, 0)
    return referee


def frames_of(referee):
    builder = FrameBuilder(referee.terms)
    builder.extend(referee.log)
    return builder.frames


def replay_of(referee):
    return json.loads(encode_frames(referee.terms, referee.log, referee.ending))


def test_no_frame_shows_a_sealed_or_refused_action():
    referee = started(SealedBids())
    before = frames_of(referee)
    for side, bid in zip(referee.sides, ("7", "5", "a secret"), strict=True):
        referee.act(side, bid, 0)
        assert frames_of(referee) == before
    referee.act(referee.sides[2], "3", 0)
    [*_, step] = frames = frames_of(referee)
    assert (len(frames), step["moves"], step["points"]) == (2, [(0, "7"), (1, "5"), (2, "3")], [1, 0, 0])
    assert "secret" not in json.dumps(frames)


def test_no_frame_shows_the_seed():
    referee = started(Trails())
    [seed], [frame] = referee.actions, frames_of(referee)
    assert seed.action not in json.dumps(frame)


def test_the_captions_say_who_went_out_and_who_won():
    referee = started(SealedBids(lots=2))
    first, second, third = referee.sides
    referee.resign(second, 0)
    referee.act(first, "1", 0)
    referee.act(third, "2", 0)
    referee.resign(first, 0, crashed=True)
    replay = replay_of(referee)
    assert replay["frames"][1]["caption"] == "Bidder1 resigns. Bidder0: 1 · Bidder1: 0 · Bidder2: 2"
    assert replay["closing"]["caption"] == "Bidder0 crashes. Bidder2 won."
    assert replay["closing"]["out"] == ["crash", "resignation", None]


def test_a_solo_game_closes_with_its_points():
    referee = started(Solo(), by_points=True)
    while not referee.ending:
        referee.act(referee.sides[0], "leave", 0)
    assert replay_of(referee)["closing"]["label"] == "Player scored 0"


def test_a_replay_sends_only_the_shapes_that_change_and_loses_none():
    referee, pictures = started(Trails(players=8)), []
    while True:
        pictures.append(
            [shape for shape in checked_picture(referee.state.picture())["shapes"] if "only" not in shape]
        )
        if referee.ending:
            break
        for side in referee.clock.running:
            referee.act(side, referee.prompt(side).actions[len(pictures) % 4 == 0], 0)
    shapes, sent = [], [frame["picture"]["drawing"]["shapes"] for frame in replay_of(referee)["frames"]]
    for parts, picture in zip(sent, pictures, strict=True):
        runs = (shapes[part[0] : sum(part)] if isinstance(part, list) else [part] for part in parts)
        shapes = [shape for run in runs for shape in run]
        assert shapes == picture
    assert len(json.dumps(sent[1:])) < len(json.dumps(pictures[1:])) / 4
