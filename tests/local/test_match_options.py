import pytest

from arena.cli.match import bot_specs, match
from arena.cli.play_options import read_play_options
from arena.local.adjudication import Adjudication, DrawRule, ResignRule
from arena.model import SetupError

UNSET = match.make_context("match", ["a", "b"]).params


def read(sources=("uci:a", "uci:b"), **options):
    specs = bot_specs(sources, UNSET | options)
    return read_play_options(UNSET | options, sum(spec.is_engine for spec in specs)).adjudication


def test_rules_are_written_as_for_fastchess():
    rules = read(draw="movenumber=34 movecount=8 score=20", resign="score=600,twosided=true")
    assert rules == Adjudication(DrawRule(34, 8, 20), ResignRule(600, 1, twosided=True))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"draw": "score=1 moves=3"}, "--draw: moves is not a setting"),
        ({"draw": "34"}, "--draw takes KEY=VALUE"),
        ({"resign": "movecount=3"}, "--resign needs a score"),
        ({"resign": "score=-600"}, "--resign: score cannot be -600"),
        ({"draw": "score=5", "sources": ["uci:a", "bot.py"]}, "needs the scores of both bots"),
        ({"name_a": "../x"}, "--name-a takes"),
        ({"name_a": "x", "name_b": "x"}, "different names"),
        ({"env_b": ["=1"]}, "--env-b takes KEY=VALUE"),
        ({"clock_b": "fast"}, "--clock-b: 'fast' is not a clock"),
    ],
)
def test_a_bad_option(options, complaint):
    with pytest.raises(SetupError, match=complaint):
        read(**options)
