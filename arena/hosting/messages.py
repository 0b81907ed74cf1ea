"""What a runner and a league say to each other on the runner's socket.

A runner lends its cores to leagues, and a league runs jobs on the cores that it was lent. A job is one bot's
process for one game. Jobs and loans end with the socket, so nothing from an earlier socket can count.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.hosting.settings import Hosting, Software

PROTOCOL = 4
HEARTBEAT_SECONDS = 0.5


class RunnerMessage(Struct, frozen=True, tag=str.lower):
    pass


class AboutJob(RunnerMessage, frozen=True):
    job: int


# From the runner


class Greeting(RunnerMessage, frozen=True):
    protocol: int
    name: Annotated[str, Meta(max_length=200)]
    slots: Annotated[int, Meta(ge=1)]
    cores: Annotated[int, Meta(ge=1)]


class Heartbeat(RunnerMessage, frozen=True):
    pass


class Lend(RunnerMessage, frozen=True):
    cores: dict[int, Annotated[int, Meta(ge=1, le=2)]]
    """The slots of each core, by its number. Two slots are for two sides of one game."""


class Recall(RunnerMessage, frozen=True):
    """Another league needs these cores, as soon as their jobs are done or paused."""

    cores: list[int]
    is_urgent: bool = False
    """Whether the games on them should pause, because a check or a tournament has waited its turn."""


class Drain(RunnerMessage, frozen=True):
    """The runner is stopping, and wants every core back once its jobs are done."""


class Installed(RunnerMessage, frozen=True):
    """What is in the league's environment."""

    python: str
    packages: dict[str, str]
    programs: frozenset[str]
    """The names of those on a bot's `PATH`."""
    has_overlays: bool = True
    """Whether a bot can write in its folder."""


class Unusable(RunnerMessage, frozen=True):
    """No bot can run in the league's environment here, until `Installed` is said."""

    cause: str


class Loaded(AboutJob, frozen=True):
    """The bot is ready to play."""

    pins: str = ""
    """What its requirements came to, if the job was to pin them."""


class Thought(AboutJob, frozen=True):
    """The time that the bot has used on an action. Its clock moves by these reports alone."""

    number: Annotated[int, Meta(ge=0)]
    seconds: Annotated[float, Meta(ge=0)]
    action: str | None = None
    """None while it is still choosing."""


class Crashed(AboutJob, frozen=True):
    """The bot failed or passed a limit. `Done` follows."""

    lacks_wheels: bool = False
    """Whether it never ran, because the admin's wheels no longer give its pinned packages."""


class Printed(AboutJob, frozen=True):
    """The next piece of the job's output. The pieces come just before `Done`."""

    text: str


class Done(AboutJob, frozen=True):
    """The bot's processes are gone, and its cores are free."""

    failure: str = ""
    limit: str = ""
    peak_memory_bytes: int | None = None
    cpu_seconds: float | None = None


class Failed(AboutJob, frozen=True):
    """The runner could not do the job, through no fault of the bot's."""

    cause: str


# From the league


class Needs(RunnerMessage, frozen=True):
    """The answer to the greeting, which is sent again whenever it changes."""

    is_waiting: bool
    """Whether work is waiting for cores."""
    cores: int
    """How many cores one bot takes."""
    software: Software
    refusal: str = ""
    """How this runner's environment differs from the league's, which is why it gets no jobs."""
    is_urgent: bool = False
    """Whether a check or a tournament has waited its turn."""
    paused_on: list[int] = []
    """The cores that paused games need in order to go on."""


class GiveBack(RunnerMessage, frozen=True):
    cores: list[int]


class Run(AboutJob, frozen=True):
    code: str
    cores: list[int]
    hosting: Hosting
    username: str
    game_name: str
    ready_seconds: float
    """How long the bot may take to load, once it is built."""
    sharers: int
    """How many sides of its game take turns on these cores. Their jobs come one after another."""
    shows_build: bool
    """Whether it begins a check. Only then is the output of a build that worked shown."""
    pins: str | None = ""
    """The versions and hashes of the bot's own packages. None at the start of a check, which pins them."""


class Tell(AboutJob, frozen=True):
    message: msgspec.Raw
    """A message of the play protocol, for the bot."""


class Pause(AboutJob, frozen=True):
    """Stop the job and its time limits, at whatever stage it is, so that another can have its cores."""


class Resume(AboutJob, frozen=True):
    """Let a paused job go on."""


class Cancel(AboutJob, frozen=True):
    """End the job now, and say `Done`."""


JobNews = Loaded | Thought | Crashed | Printed | Done | Failed
FROM_RUNNER: msgspec.json.Decoder[RunnerMessage] = msgspec.json.Decoder(
    Greeting | Heartbeat | Lend | Recall | Drain | Installed | Unusable | JobNews
)
TO_RUNNER: msgspec.json.Decoder[RunnerMessage] = msgspec.json.Decoder(
    Needs | GiveBack | Run | Tell | Pause | Resume | Cancel
)
