"""The answers that forms were given, kept for a repeat. They hold secrets, so they are only in memory."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

KEEP_SECONDS = 3600
BRIEF_SECONDS = 120
"""For a redirect or a download, whose form may still be on screen for someone who wants it done again."""
MOST_BYTES = 32 << 20
MOST_FOR_A_BROWSER = 8
_OVERHEAD_BYTES = 4096


@dataclass(frozen=True, slots=True)
class FirstAnswer:
    fingerprint: str
    response: web.Response
    """Only copies of it are sent."""
    sessions: tuple[str, str]
    """The browser's session cookie before and after."""
    proof: str | None
    at: float

    @property
    def is_page(self) -> bool:
        """Whether a reload sends the form again. After a redirect or a download it does not."""
        return self.response.content_type == "text/html"

    @property
    def expires_at(self) -> float:
        return self.at + (KEEP_SECONDS if self.is_page else BRIEF_SECONDS)

    @property
    def size(self) -> int:
        return _OVERHEAD_BYTES + (self.response.content_length or 0)


class FirstAnswers:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._by_browser: OrderedDict[bytes, list[FirstAnswer]] = OrderedDict()
        self._size = 0

    def find(self, browser: str, fingerprint: str) -> FirstAnswer | None:
        for answer in self._by_browser.get(_key(browser), ()):
            if answer.fingerprint == fingerprint and self._now() < answer.expires_at:
                return answer
        return None

    def keep(self, browser: str, answer: FirstAnswer) -> None:
        # Whoever pauses, resumes, goes back and pauses again means it. Only a page can still be reloaded.
        pages = [each for each in self._drop(_key(browser)) if each.is_page]
        self._by_browser[_key(browser)] = kept = [*pages, answer][-MOST_FOR_A_BROWSER:]
        self._size += sum(each.size for each in kept)
        while self._by_browser:
            oldest, answers = next(iter(self._by_browser.items()))
            if self._size <= MOST_BYTES and self._now() < answers[-1].at + KEEP_SECONDS:
                break
            self._drop(oldest)

    def _drop(self, key: bytes) -> list[FirstAnswer]:
        answers = self._by_browser.pop(key, [])
        self._size -= sum(each.size for each in answers)
        return answers


def _key(browser: str) -> bytes:
    """Of one size, however long a cookie was sent."""
    return hashlib.sha256(browser.encode(errors="replace")).digest()
