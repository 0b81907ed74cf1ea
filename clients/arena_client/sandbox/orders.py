"""What the caller and a supervisor tell each other, over a socket that the bot never holds."""

from typing import Literal, NamedTuple

import msgspec

from arena_client.sandbox.limits import Limits

STARTED = b"started\n"
"""The supervisor's first line. Anything else says why the sandbox could not be made.

Its last word, once all of the bot's processes are gone, is a `SandboxReport`."""


PAUSE, RESUME, RESTART_CORE_TIME, READ_CORE_TIME = b"p", b"r", b"0", b"?"
"""What the caller may send after the order. It asks for the end by closing its side."""


class Order(msgspec.Struct):
    folder: str
    """The name of the bot's folder among the builds."""
    command: str
    task: Literal["build", "load", "play"]
    cores: list[int]
    limits: Limits
    packages: str = ""
    """The name of its packages' folder among the builds, if it has any."""


class CoreTime(NamedTuple):
    """The answer to `READ_CORE_TIME`, in seconds. It is sent as a JSON array on a line of its own."""

    ran: float = 0.0
    waited: float = 0.0
    """How long the bot was ready to run while other programs had its cores."""
