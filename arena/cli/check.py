"""`arena referee-check`, which only `arena-bot submit --check` runs."""

import click


@click.command("referee-check", hidden=True)
@click.argument("game")
def referee_check(game: str) -> None:
    """Referee the games of a submission's check, on standard input and output."""
    from arena.local import check

    check.referee_check(game)
