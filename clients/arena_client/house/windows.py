"""The 3×3 windows that are worth sensing."""

import chess
from chess import Bitboard, Square

WINDOWS: dict[Square, Bitboard] = {
    centre: chess.BB_KING_ATTACKS[centre] | chess.BB_SQUARES[centre]
    for centre in chess.scan_forward(chess.BB_ALL & ~(chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H))
}
"""By centre. A window centred on the edge shows only a part of its neighbour."""


def centres_covering(square: Square) -> list[Square]:
    return [centre for centre, window in WINDOWS.items() if window & chess.BB_SQUARES[square]]
