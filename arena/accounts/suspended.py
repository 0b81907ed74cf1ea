from arena.model import Refusal


class Suspended(Refusal):
    """Told only to whoever has the right password or token."""

    def __init__(self) -> None:
        # A 401's body is the only text that a reconchess client shows its user.
        super().__init__("unauthorized", "This account is suspended. Ask the organiser.")
