"""A careful bot with a short memory."""

from arena_client.house import believer


class Sentry(believer.Believer):
    """Follows a handful of possible positions, and takes one enemy move to be as likely as another."""

    capacity = 12
