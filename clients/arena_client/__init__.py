"""Write a bot for an Arena server, and connect it with the `arena-bot` command."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena_client.rbc import RbcBot
    from arena_client.typed.any_game import Bot
    from arena_client.typed.chess import ChessBot

__all__ = ["Bot", "ChessBot", "RbcBot"]

_HOMES = {"Bot": "typed.any_game", "ChessBot": "typed.chess", "RbcBot": "rbc"}


def __getattr__(name: str) -> object:
    # python-chess is slow to import, and only the processes that run a bot need it.
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
