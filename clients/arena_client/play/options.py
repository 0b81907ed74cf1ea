from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    server: str
    username: str
    league: str | None
    ranked: bool
    new_version: bool
    max_games: int
    quiet: bool
    """Print nothing but errors."""
