"""The drawelo of games whose sides are not White and Black."""

import json

import numpy as np
import pytest

import bayeselo
from tests.bayeselo.simulation import league

NO_DRAWS = "winner,loser\nada,bo\ncy,di\nada,cy\nbo,di\ndi,cy\nada,di\n"


def test_no_draws_means_no_drawelo(command, saved):
    found = json.loads(command(saved(NO_DRAWS), "--format", "json").out)
    assert (found["drawelo"], found["players"][0]["name"], round(found["players"][0]["elo"])) == (
        0,
        "ada",
        121,
    )
    assert bayeselo.rate(bayeselo.read(saved(NO_DRAWS))).drawelo == 0


@pytest.mark.parametrize("seed", range(30))
def test_the_model_expects_as_many_draws_as_there_were(seed):
    rng = np.random.default_rng(seed)
    games = league(
        int(rng.integers(2, 30)), int(rng.integers(2, 200)), seed, drawelo=rng.choice([5, 50, 400])
    )
    fit = bayeselo.fit([*games, ("p0", "p1", "1-0")], drawelo="auto")
    assert fit.expected_draws == pytest.approx(fit.results.draws, abs=1e-3)


def test_it_finds_the_true_drawelo():
    assert bayeselo.fit(league(20, 20_000, drawelo=150), drawelo="auto").drawelo == pytest.approx(150, abs=6)


def test_it_follows_games_that_are_added():
    before, draw = [("a", "b", 1, 30), ("b", "a", 1, 10)], [("a", "b", 0.5)]
    updated = bayeselo.fit(before, drawelo="auto").updated(draw)
    assert 0 < updated.drawelo == pytest.approx(bayeselo.fit(before + draw, drawelo="auto").drawelo, abs=0.01)


def test_only_draws():
    assert bayeselo.fit([("a", "b", 0.5, 10**9)], drawelo="auto").elo == pytest.approx(
        {"a": 0, "b": 0}, abs=0.01
    )


def test_white_and_black_who_never_draw_get_no_drawelo_except_in_a_script(command, saved):
    path = saved("white,black,result,count\nada,bo,1-0,20\nbo,ada,1-0,10\n")
    assert command(path).out == command(path, "--drawelo", "0").out != command(path, "--drawelo", "97.3").out
    script = f"readpgn {path}\nelo\nmm\nexactdist\nratings\n".encode()
    assert command("--script", stdin=script).out == command(path, "--drawelo", "97.3").out
    few = saved("white,black,result,count\nada,bo,1-0,29\n")
    assert json.loads(command(few, "--format", "json").out)["drawelo"] == 97.3
