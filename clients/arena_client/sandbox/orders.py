"""What the caller and a supervisor tell each other, over a socket that the bot never holds."""

from typing import Literal

import msgspec

from arena_client.sandbox.limits import LimitName, Limits

STARTED = b"started\n"
"""The supervisor's first line. Anything else says why the sandbox could not be made."""


PAUSE, RESUME = b"p", b"r"
"""What the caller may send after the order. It asks for the end by closing its side."""


class Order(msgspec.Struct):
    folder: str
    """The name of the bot's folder among the builds."""
    command: str
    task: Literal["build", "load", "play"]
    core: int
    limits: Limits
    more_cores: tuple[int, ...] = ()


class FinalAccount(msgspec.Struct):
    """The supervisor's last word, once all of the bot's processes are gone."""

    status: int
    was_stopped: bool
    limit: LimitName | None
    output: bytes
    peak_memory_bytes: int
    cpu_seconds: float
