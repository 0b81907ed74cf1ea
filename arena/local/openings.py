"""The openings of local games."""

import random
from collections.abc import Callable

from arena.games import WithLargeBooks
from arena.model import SetupError

Opening = tuple[str, ...]
Openings = Callable[[int], Opening]
"""Gives the opening of each number from 0, and the same one whenever it is asked again."""


def book_openings(
    game: WithLargeBooks, path: str, shuffler: random.Random | None, pass_over: Callable[[str], None]
) -> Openings:
    """A book's openings, which are read as they are needed, and start again once they are used up."""
    unread = game.read_book(path, shuffler, pass_over)
    read: list[Opening] = []

    def opening(number: int) -> Opening:
        try:
            while len(read) <= number and (another := next(unread, None)) is not None:
                read.append(tuple(another))
        except ValueError as error:
            raise SetupError(str(error)) from None
        return read[number % len(read)]

    opening(0)  # A book that cannot be used is refused before any game.
    return opening
