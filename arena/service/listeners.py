"""Calls listeners, whose failure must stop nothing else."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import structlog
import trio

log = structlog.get_logger()

_LISTENERS_AT_ONCE = 100
_Subject = TypeVar("_Subject")
_News = TypeVar("_News")


def call_safely(listener: Callable[..., None], *news: object) -> None:
    try:
        listener(*news)
    except Exception:
        log.exception("a listener failed")


async def tell_each(
    listeners: Mapping[Callable[[_News], None], _Subject], news_of: Callable[[_Subject], _News | None]
) -> None:
    """Tell each listener the news of its subject, a few at a time so that games go on meanwhile."""
    for count, (tell, subject) in enumerate(list(listeners.items()), 1):
        if tell in listeners and (news := news_of(subject)):
            call_safely(tell, news)
        if count % _LISTENERS_AT_ONCE == 0:
            await trio.sleep(0.005)
