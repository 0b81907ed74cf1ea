"""The strongest house bot."""

import chess

from arena_client.house import believer

# One ply of search cannot see a mate coming. This gives the king air and shuts the diagonal to f2 or f7.
_OPENING = {chess.WHITE: chess.Move(chess.E2, chess.E3), chess.BLACK: chess.Move(chess.E7, chess.E6)}


class Tracker(believer.Believer):
    """Follows many possible positions, and expects the enemy to come for its king."""

    capacity = 100
    threat_odds = 20
    invasion_odds = 3
    _has_moved = False

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        return super().move(moves) if self._has_moved else _OPENING[self.color]

    def moved(
        self, requested: chess.Move | None, taken: chess.Move | None, captured: chess.Square | None
    ) -> None:
        self._has_moved = True
        super().moved(requested, taken, captured)
