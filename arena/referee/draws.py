"""The rules of draw offers."""

from arena.games import Game
from arena.games.protocol import WithDrawOffers
from arena.model import Kind, ScheduledGame, Side


class DrawOffers:
    """Which offer stands in one game, and when each side may make its next."""

    def __init__(self, game: Game) -> None:
        has_two = len(game.side_names) == 2
        self.interval = game.moves_per_draw_offer if has_two and isinstance(game, WithDrawOffers) else None
        """None if the game has no draw offers."""
        self.offered_by: Side | None = None
        self.declined_by: Side | None = None
        """Who turned the latest offer down, by saying so or by moving. It is kept for one turn."""
        self._offered_at: dict[Side, int] = {}

    def why_not(self, scheduled: ScheduledGame, side: Side, moves: int) -> str | None:
        """Why a side that has made so many moves may not offer a draw now."""
        if self.interval is None:
            return "This game has no draw offers."
        if any(entrant.kind is not Kind.HUMAN for entrant in scheduled.entrants):
            return "Bots do not take draw offers."
        if side in self._offered_at:
            due = self._offered_at[side] + self.interval
        else:
            # Otherwise two friends could collect rated games, or tournament points, without playing.
            due = self.interval if scheduled.origin.has_stakes else 1
        if moves >= due:
            return None
        return f"You can offer a draw after {due - moves} more {'move' if due - moves == 1 else 'moves'}."

    def offer(self, side: Side, moves: int) -> None:
        self.offered_by, self.declined_by = side, None
        self._offered_at[side] = moves

    def decline(self, side: Side) -> None:
        self.offered_by, self.declined_by = None, side

    def end_turn(self, side: Side) -> None:
        """An offer outlasts its maker's turn, and lapses with the opponent's."""
        if self.offered_by not in (None, side):
            self.decline(side)
        elif self.declined_by is not side:
            self.declined_by = None
