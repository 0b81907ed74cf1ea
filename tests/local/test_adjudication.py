"""Games that fastchess adjudicated are ended at the same move, with the same result."""

import re
from pathlib import Path

import chess.pgn
import pytest

from arena.games.chess import ChessState
from arena.games.record import Evaluation
from arena.local.adjudication import Adjudication, Adjudicator, DrawRule, ResignRule
from arena.model import Side
from arena_client.programs.uci_output import SearchOutput

RULES = {
    "one-sided": Adjudication(DrawRule(12, 2, 100), ResignRule(300, 2), 25),
    "two-sided": Adjudication(DrawRule(0, 2, 70), ResignRule(300, 2, twosided=True), 25),
}


def fastchess_games():
    with Path(__file__).with_name("adjudicated_by_fastchess.pgn").open() as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def evaluation_in(comment):
    sign, is_mate, size = re.match(r"([-+]?)(M?)([\d.]+)", comment).groups()
    return Evaluation(1, mate=int(sign + size)) if is_mate else Evaluation(1, round(100 * float(sign + size)))


def test_the_same_endings_as_fastchess():
    kinds = set()
    for game in fastchess_games():
        state, adjudicator, endings = ChessState(), Adjudicator(RULES[game.headers["Event"]]), []
        for node in game.mainline():
            side = state.to_act
            state.apply(node.move.uci())
            if node.comment != "book":
                endings.append(adjudicator.judge(side, evaluation_in(node.comment), state))
        *earlier, last = endings
        assert not any(earlier)
        assert last.score(Side.FIRST) == {"1-0": 1, "0-1": 0, "1/2-1/2": 0.5}[game.headers["Result"]]
        kinds.add((game.headers["Event"], last.reason, last.winner is None))
    assert len(kinds) == 6


def test_a_move_with_no_score_starts_the_count_again():
    adjudicator, state = Adjudicator(Adjudication(resign=ResignRule(500, 2))), ChessState()
    mated = Evaluation(9, mate=-3)
    endings = [adjudicator.judge(Side.FIRST, each, state) for each in (mated, None, mated, mated)]
    assert [ending and ending.winner for ending in endings] == [None, None, None, Side.SECOND]


def test_a_two_sided_resignation_waits_for_the_opponent_to_agree():
    adjudicator, state = Adjudicator(Adjudication(resign=ResignRule(500, twosided=True))), ChessState()
    scores = [0, -600, 499, -600, 500, -600]
    endings = [adjudicator.judge(Side(n % 2), Evaluation(9, cp), state) for n, cp in enumerate(scores)]
    assert [ending and ending.winner for ending in endings] == [None] * 5 + [Side.FIRST]


@pytest.mark.parametrize(
    ("lines", "evaluation"),
    [
        (["depth 3 seldepth 9 score cp 7", "depth 4 score cp 90 lowerbound"], {"cp": 7, "depth": 3}),
        (["depth 4 score cp 90 lowerbound", "depth 5 score cp 9 upperbound"], {"cp": 9, "depth": 5}),
        (["depth 2 multipv 1 score mate -2", "depth 2 multipv 12 score cp 1"], {"mate": -2, "depth": 2}),
        (["string my score cp 5", "depth 3 currmove e2e4"], None),
    ],
)
def test_which_score_counts(lines, evaluation):
    output = SearchOutput()
    for line in lines:
        output.read(f"info {line}")
    assert output.evaluation() == evaluation
