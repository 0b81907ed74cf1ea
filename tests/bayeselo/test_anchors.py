"""Anchors with ratings of their own, against a likelihood that is written out here game by game."""

import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import minimize

import bayeselo
from bayeselo import covariance, laplacian
from tests.bayeselo.simulation import league

GAMES = [game[:3] for game in league(7, 90)]
GIVEN = {"p0": 2300, "p3": 2000, "p5": 2100}
FREE = ["p1", "p2", "p4", "p6"]
CSV = "white,black,result,count\nAda,Bo,1-0,6\nBo,Ada,1-0,4\nBo,Cy,1-0,6\nCy,Bo,1-0,4\n"


def surprise(free, advantage=32.8, drawelo=97.3):
    """Minus the log-likelihood of the free players' shown ratings, with the prior."""
    odds = 10 ** (-drawelo / 400)
    elo = GIVEN | dict(zip(FREE, free, strict=True))
    played = Counter(name for game in GAMES for name in game[:2])

    def chances(white, black):
        lead = (elo[white] - elo[black]) * (1 + odds) ** 2 / (4 * odds) + advantage
        win, loss = (1 / (1 + 10 ** ((drawelo - side) / 400)) for side in (lead, -lead))
        return {"1-0": win, "0-1": loss, "1/2-1/2": 1 - win - loss}

    total = 0
    for white, black, result in GAMES:
        virtual = math.log(chances(white, black)["1/2-1/2"] * chances(black, white)["1/2-1/2"])
        total += (
            math.log(chances(white, black)[result]) + (1 / played[white] + 1 / played[black]) / 2 * virtual
        )
    return -total


@pytest.mark.parametrize(("constant", "largest_dense"), [(None, 300), (None, 0), ("fit", 300)])
def test_ratings_intervals_and_superiority(constant, largest_dense, monkeypatch):
    monkeypatch.setattr(laplacian, "LARGEST_DENSE", largest_dense)
    ratings = bayeselo.rate(GAMES, anchors=GIVEN, advantage=constant, drawelo=constant)

    def cost(free):
        return surprise(free, ratings.advantage, ratings.drawelo)

    best = minimize(cost, [2100] * 4, method="BFGS", jac="3-point", tol=1e-8).x
    steps = np.eye(4)
    hessian = [
        [cost(best + a + b) - cost(best + a - b) - cost(best - a + b) + cost(best - a - b) for a in steps]
        for b in steps
    ]
    spread = np.linalg.inv(np.array(hessian) / 4)
    assert [ratings[name].elo for name in FREE] == pytest.approx(best, abs=0.02)
    assert [ratings[name].plus for name in FREE] == pytest.approx(
        1.959964 * spread.diagonal() ** 0.5, abs=0.02
    )
    assert {row.name: row.elo for row in ratings if row.plus == row.minus == 0} == GIVEN
    lead = (best[0] - 2100) / math.sqrt(2 * spread[0, 0])
    assert ratings.superiority("p1", "p5") == pytest.approx(math.erfc(-lead) / 2, abs=1e-4)
    assert ratings.superiority("p0", "p5") == 1


def test_an_exact_interval_moves_only_its_player():
    ratings = bayeselo.rate(GAMES, anchors=GIVEN, intervals="exact")
    row, others = ratings["p1"], [ratings[name].elo for name in FREE[1:]]
    points = row.elo + np.arange(-500, 500, 4.0)
    masses = np.exp([-surprise([point, *others]) for point in points])
    bounds = np.interp([0.025, 0.975], (masses.cumsum() - masses / 2) / masses.sum(), points)
    assert [row.elo - row.minus, row.elo + row.plus] == pytest.approx(bounds, abs=0.3)


def test_a_large_pool_has_nearly_the_same_intervals(monkeypatch):
    games = league(150, 1500)
    exact = bayeselo.rate(games, anchors=GIVEN)
    monkeypatch.setattr(covariance, "LARGEST_EXACT", 10)
    estimated = bayeselo.rate(games, anchors=GIVEN)
    assert [row.plus for row in estimated] == pytest.approx([row.plus for row in exact], rel=0.05)


def test_anchors_link_their_groups_and_leave_others_alone():
    apart = [("x", "y", "1-0", 3)]
    given = GIVEN | {"a": 900, "b": 1000, "late": 50}
    ratings = bayeselo.rate([*GAMES, *apart, ("a", "b", "1-0")], anchors=given, offset=1500)
    alone = bayeselo.rate(apart, offset=1500, intervals="covariance")["x"]
    assert (ratings["x"].elo, ratings["x"].plus) == pytest.approx((alone.elo, alone.plus), abs=0.01)
    assert (ratings.groups, ratings["a"].group, ratings["a"].elo) == (2, ratings["p1"].group, 900)
    later = ratings.updated([("late", "x", "1/2-1/2")])
    assert (later.groups, later["late"].elo, later["p0"].elo, later["x"].elo < 200) == (1, 50, 2300, True)


@pytest.mark.parametrize("top", [2300, 23000])
def test_the_command(top, command, saved):
    ran = command(saved(CSV), "--anchor", f"Ada={top}", "--anchor", "Cy = 2000", "--format", "json")
    elo = {row["name"]: row["elo"] for row in json.loads(ran.out)["players"]}
    assert (ran.status, elo["Ada"], elo["Cy"]) == (0, top, 2000)
    assert elo["Bo"] == pytest.approx(2150, abs=0.01) if top == 2300 else 2000 < elo["Bo"] < top


def test_a_name_may_hold_an_equals_sign(command, saved):
    path = saved(CSV.replace("Ada", "d=5"))
    assert " d=5      0 " in command(path, "--anchor", "d=5").out
    assert " d=5     70 " in command(path, "--anchor", "d=5=70").out


@pytest.mark.parametrize(
    ("other", "cause"),
    [("Cy", "every anchor"), ("Ada=1", "two ratings"), ("Cy=x", "NAME=ELO"), ("Cy=nan", "must be a number")],
)
def test_bad_anchors(other, cause, command, saved):
    assert cause in command(saved(CSV), "--anchor", "Ada=2300", "--anchor", other).err
