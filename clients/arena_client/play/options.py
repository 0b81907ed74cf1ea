"""The choices behind one run of `arena-bot connect` or `arena-bot challenge`."""

from dataclasses import dataclass

from arena_client.accounts import Account


@dataclass(frozen=True)
class Options:
    account: Account
    engine_options: tuple[str, ...]
    league: str | None
    max_games: int
    ranked: bool = False
    new_version: bool = False
    note: str | None = None
    """What to call the version that plays."""
    games: int | None = None
    """Leave once this many games have ended with a result."""
    supervised: bool = False
    """Another program started it. It prints nothing but errors, and exits when its input ends."""
    opponents: tuple[str, ...] = ()
    """Whom to challenge, in place of taking the games that the server offers."""
    challenges: int = 0
    yes: bool = False
    """Start the new version without asking, however near the deadline."""
