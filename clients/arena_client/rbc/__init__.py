"""Reconnaissance Blind Chess: the class that a bot extends, and the driver that plays it."""

from arena_client.rbc.bot import RbcBot
from arena_client.rbc.driver import RbcDriver

__all__ = ["RbcBot", "RbcDriver"]
