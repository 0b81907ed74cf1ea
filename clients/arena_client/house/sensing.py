"""Where to look, given guesses at the enemy army."""

import math
from collections import Counter
from collections.abc import Sequence

import chess

from arena_client.house.army import Army, any_piece_on, posts_against, squares_of

_BITS_FOR_SEEING_A_CHECK = 15.0
# A window centred on the edge shows only a part of what its neighbour does.
_EDGE = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H
_WINDOWS = {
    centre: any_piece_on(chess.BB_KING_ATTACKS[centre] | chess.BB_SQUARES[centre])
    for centre in chess.scan_forward(chess.BB_ALL ^ _EDGE)
}


def best_sense(board: chess.Board, color: chess.Color, guesses: Sequence[Army]) -> chess.Square | None:
    """The window that best tells these equally likely guesses apart, and shows what may attack our king."""
    king, ours = board.king(color), board.occupied_co[color]
    if king is None:
        return None
    attackers = (army & posts_against(king, ours | squares_of(army), not color) for army in guesses)
    checks = [pieces for pieces in attackers if pieces]

    def worth(centre: chess.Square) -> float:
        window = _WINDOWS[centre]
        sights = Counter([army & window for army in guesses])
        bits_of_doubt_left = sum(count * math.log2(count) for count in sights.values())
        checks_seen = sum(1 for pieces in checks if pieces & window)
        return _BITS_FOR_SEEING_A_CHECK * checks_seen - bits_of_doubt_left

    return max(_WINDOWS, key=worth)
