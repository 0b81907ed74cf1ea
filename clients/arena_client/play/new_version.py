"""Asks before a new version is started near the league's deadline, since that cannot be undone."""

import sys

import click

from arena_client import wording
from arena_client.api import Api
from arena_client.credentials import has_terminal
from arena_client.errors import ClientError
from arena_client.terminal import warn

_HOUR, _DAY = 3600, 24 * 3600
NEAR_SECONDS = 7 * _DAY


async def cost_of_new_version(api: Api, league: str) -> list[str]:
    """What a new version would cost, in words. Empty unless it would lose a rating near a deadline."""
    terms = await api.get("leagues", league)
    # By the server's clock, which is the one that counts.
    seconds = terms["seconds_to_deadline"]
    if seconds is None or not 0 < seconds <= NEAR_SECONDS or not terms["rates_versions"]:
        return []
    deadline = wording.minute(terms["deadline"])
    status = await api.bot_status(league)
    lines = [f"The deadline of the league {league} is in {_duration(seconds)}, at {deadline}."]
    if version := status["version"]:
        lines.append(f"Version {version} would leave the standings for good. {wording.rating(status)}")
    return [
        *lines,
        "A new version starts with no games, and must play enough by then to be listed.",
        "Prizes go by the lower end of the rating's interval, which is far lower after few games.",
    ]


def confirm(cost: list[str], *, is_agreed: bool) -> None:
    """Ask the user, and raise `ClientError` unless they agree."""
    warn(*cost)
    if is_agreed:
        return
    otherwise = "leave out --new-version to carry on with the present one"
    if not (has_terminal() and sys.stderr.isatty()):
        raise ClientError(
            f"There is no terminal to ask on. Add --yes to start a new version, or {otherwise}."
        )
    if not click.confirm("Start a new version?", err=True):
        raise ClientError(f"No new version was started. You can {otherwise}.")


def _duration(seconds: float) -> str:
    for unit, size in (("days", _DAY), ("hours", _HOUR), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return "less than 2 minutes"
