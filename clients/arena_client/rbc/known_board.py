"""Keeps a board of what one side knows: its own pieces exactly, the enemy's as last seen."""

import chess


def record_capture(board: chess.Board, square: chess.Square) -> None:
    board.remove_piece_at(square)
    board.castling_rights &= ~chess.BB_SQUARES[square]


def record_window(board: chess.Board, seen: dict[chess.Square, chess.Piece | None]) -> None:
    for square, piece in seen.items():
        if piece is not None and piece.piece_type == chess.KING:
            # A side has one king, so it is no longer where it was last seen.
            last_seen = board.king(piece.color)
            if last_seen is not None:
                board.remove_piece_at(last_seen)
        board.set_piece_at(square, piece)


def record_move(board: chess.Board, move: chess.Move) -> None:
    """Makes a move that the referee allowed. Board.push would trust enemy pieces that have since left."""
    piece = board.remove_piece_at(move.from_square)
    if piece is None:
        return  # The bot has edited its board.
    for crossed in chess.scan_forward(chess.between(move.from_square, move.to_square) & board.occupied):
        board.remove_piece_at(crossed)
    board.castling_rights &= ~chess.BB_SQUARES[move.from_square]
    if piece.piece_type == chess.KING:
        board.castling_rights &= ~(chess.BB_RANK_1 if piece.color == chess.WHITE else chess.BB_RANK_8)
        if abs(move.to_square - move.from_square) == 2:
            record_move(board, _castling_rook_move(move))
    board.set_piece_at(move.to_square, chess.Piece(move.promotion or piece.piece_type, piece.color))


def _castling_rook_move(king_move: chess.Move) -> chess.Move:
    kingside = king_move.to_square > king_move.from_square
    corner = chess.square(7 if kingside else 0, chess.square_rank(king_move.from_square))
    return chess.Move(corner, (king_move.from_square + king_move.to_square) // 2)
