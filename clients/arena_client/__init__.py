"""Write a bot for an Arena server, and connect it with the `arena-bot` command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena_client.rbc import RbcBot

__all__ = ["RbcBot"]


def __getattr__(name: str) -> object:
    # python-chess is slow to import, and only the processes that run a bot need it.
    if name == "RbcBot":
        from arena_client.rbc import RbcBot

        return RbcBot
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
