"""Finds a person's names in what others have written, and puts the deleted account's name there."""

import re
from collections.abc import Iterable
from typing import Any

from arena.model import Account

_SHORTEST_NUMBER = 5


class Mentions:
    def __init__(self, account: Account, new_name: str, words: Iterable[str], others: Iterable[str]) -> None:
        """`others` are other people's names, which stay whole even where they hold one of the `words`."""
        self.account, self.new_name = account, new_name
        self._words = {word.lower() for word in words if word} | {account.name.lower()}
        # Within a sentence, a short number is more likely a game's.
        sought = {word for word in self._words if not word.isdigit() or len(word) >= _SHORTEST_NUMBER}
        self._spared = {name for name in map(str.lower, others) if any(word in name for word in self._words)}
        self._spared.discard(account.name.lower())
        choices = "|".join(map(re.escape, sorted(sought | self._spared, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)

    def without(self, text: str) -> str:
        if text.lower() in self._words - self._spared:
            return self.new_name
        return self._pattern.sub(self._replacement, text)

    def renamed(self, stored: Any) -> Any:
        """Stored JSON, with the new name wherever it has the account."""
        if isinstance(stored, dict):
            return {key: self.renamed(value) for key, value in stored.items()}
        if stored == list(self.account):
            return [self.account.id, self.new_name]
        return [self.renamed(each) for each in stored] if isinstance(stored, list) else stored

    def _replacement(self, found: re.Match[str]) -> str:
        return found[0] if found[0].lower() in self._spared else self.new_name
