import pytest

from arena.local.replays import new_folder
from arena.local.terms import league_for
from arena.model import SetupError


def test_the_game_comes_from_either_bot_or_the_settings():
    assert league_for({}, {"A": None, "B": "rbc"}).game_name == "rbc"
    league = league_for({"game": "Chess"}, {"A": None, "B": None})
    assert (league.game_name, league.timing.clock) == ("chess", "10+0.1")
    assert league_for({"clock": "none"}, {"A": "chess", "B": "chess"}).timing.control is None


@pytest.mark.parametrize(
    ("settings", "plays", "start"),
    [
        ({}, ("rbc", "chess"), "A plays rbc, but B plays chess."),
        ({}, (None, None), "These bots do not say what they play. Add --game"),
        ({"game": "chess"}, (None, "rbc"), "B plays rbc, not chess."),
        (
            {"game": "none"},
            (None, None),
            "Bots cannot play none. Give --game one of: chess, .*openspiel:NAME, .*rbc, .*trails.$",
        ),
        ({"game": "connect_four"}, (None, None), "Bots .* Give --game openspiel:connect_four.$"),
        ({}, ("connect_four", None), "A plays .* Set its game to openspiel:connect_four.$"),
        ({"clock": "fast"}, ("rbc", "rbc"), 'clock cannot be "fast"'),
        ({"book": "a.pgn"}, ("rbc", "rbc"), "book is not a setting"),
    ],
)
def test_terms_that_cannot_work_are_refused(settings, plays, start):
    with pytest.raises(SetupError, match=f"^{start}"):
        league_for(settings, dict(zip("AB", plays, strict=True)))


def test_a_match_never_shares_an_earlier_ones_folder(tmp_path):
    first, second = new_folder(tmp_path, "match"), new_folder(tmp_path, "match")
    first.rmdir()
    assert (second.name, new_folder(tmp_path, "match").name) == ("match-002", "match-003")
    (second / "file").touch()
    with pytest.raises(SetupError, match="Cannot save replays"):
        new_folder(second / "file", "match")
