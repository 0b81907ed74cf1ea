"""A league's book of ratings, worked on in a thread so that no fit holds up a game."""

from collections.abc import Callable
from typing import TypeVar

import trio

from arena.ratings import Book

_Answer = TypeVar("_Answer")


class ThreadedBook:
    """A book that takes one question at a time, after the changes that came before it."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._untold: list[Callable[[Book], None]] = []
        self._turn = trio.Lock()

    def tell(self, change: Callable[[Book], None]) -> None:
        """Queue a change, which the book gets before the next question."""
        self._untold.append(change)

    async def ask(self, question: Callable[[Book], _Answer]) -> _Answer:
        async with self._turn:
            changes, self._untold = self._untold, []
            # Only a league that is closing cancels this, and its book is not used again.
            return await trio.to_thread.run_sync(self._answer, changes, question, abandon_on_cancel=True)

    def _answer(self, changes: list[Callable[[Book], None]], question: Callable[[Book], _Answer]) -> _Answer:
        for change in changes:
            change(self._book)
        return question(self._book)
