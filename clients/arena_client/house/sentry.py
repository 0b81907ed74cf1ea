"""A careful bot with a short memory."""

from arena_client.house import believer
from arena_client.house.beliefs import Outlook


class Sentry(believer.Believer):
    """Follows a handful of possible positions, and takes one enemy move to be as likely as another."""

    outlook = Outlook(capacity=12, threat_odds=1, invasion_odds=1)
