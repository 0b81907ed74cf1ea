"""A player cannot probe the hidden pieces for free."""

import chess
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.games import IllegalAction
from arena.games.rbc import RbcState

SQUARES = st.sampled_from(chess.SQUARES)
# All as if White were to move. The second core of each side makes castling and en passant common.
ARMIES = st.dictionaries(SQUARES, st.sampled_from("PPPNBRQ"), max_size=15)
OWN_CORES = st.sampled_from(["8/8/8/8/8/8/8/1K6", "8/8/8/4P3/8/8/8/R3K2R"])
ENEMY_CORES = st.sampled_from(["1k6/8/8/8/8/8/8/8 w KQ -", "r3k2r/8/8/3p4/8/8/8/8 w KQkq d6"])
RESERVED = chess.SquareSet([chess.A8, chess.B8, chess.E8, chess.H8, chess.D5, chess.D6, chess.D7])
ATTEMPTS = st.one_of(st.text(max_size=6), st.from_regex("[a-h][1-8]([a-h][1-8][qrbnkp]?)?", fullmatch=True))


def position(color, own_core, own_army, enemy_core, enemy_army):
    board = chess.Board(enemy_core)
    for square, piece in chess.BaseBoard(own_core).piece_map().items():
        board.set_piece_at(square, piece)
    for army, owner in (own_army, str.upper), (enemy_army, str.lower):
        for square, letter in army.items():
            stranded_pawn = letter == "P" and chess.BB_SQUARES[square] & chess.BB_BACKRANKS
            if not (square in RESERVED or board.piece_at(square) or stranded_pawn):
                board.set_piece_at(square, chess.Piece.from_symbol(owner(letter)))
    return board if color == chess.WHITE else board.mirror()


def free_knowledge(board, attempts):
    """All that the mover can learn without using up its sense or its move."""
    knowledge = []
    for prefix in [], ["pass"]:
        for attempt in attempts:
            state = RbcState(move_limit=100, turn_limit=None, start=board)
            for action in prefix:
                state.apply(action)
            knowledge.append(state.prompt())
            try:
                state.apply(attempt)
            except IllegalAction as refusal:
                knowledge.append((str(refusal), state.prompt()))
    return knowledge


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    color=st.booleans(),
    own=st.tuples(OWN_CORES, ARMIES),
    enemies=st.lists(st.tuples(ENEMY_CORES, ARMIES), min_size=2, max_size=2),
    attempts=st.lists(ATTEMPTS, max_size=5),
)
def test_move_lists_and_errors_do_not_depend_on_hidden_pieces(color, own, enemies, attempts):
    first, second = (position(color, *own, *enemy) for enemy in enemies)
    probes = [*attempts, "e1g1", "e1c1", "e8g8", "e8c8", "e5d6", "e4d3"]
    probes += [move.uci() for move in first.pseudo_legal_moves][::5]
    assert free_knowledge(first, probes) == free_knowledge(second, probes)
