"""A runner as one league sees it: the cores that it has lent, and the jobs on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from arena.model import Side
from arena.runner_messages import Greeting, Installed, Needs, RunnerMessage
from arena.service.hosting.submissions import SeatReport
from arena.service.play.live_game import LiveGame


class RunnerLink(Protocol):
    def send(self, message: RunnerMessage) -> None: ...

    def follow(self, job: int, game: LiveGame, side: Side) -> Callable[[], None]:
        """Tell the job all that this side may know, until the function that is returned is called."""

    def cut_off(self) -> None: ...


@dataclass(eq=False, slots=True)
class Core:
    number: int
    slots: int
    jobs: list["Job"] = field(default_factory=list)
    parked: "Job | None" = None
    """A stopped bot, which needs this core again when its slow opponent has moved."""
    is_recalled: bool = False


@dataclass(eq=False, slots=True)
class ConnectedRunner:
    link: RunnerLink
    greeting: Greeting
    token_name: str
    connected_at: float
    rests_until: float
    """After a failure on its machine it gets no jobs until then, by the steady clock."""
    cores: dict[int, Core] = field(default_factory=dict)
    jobs: dict[int, "Job"] = field(default_factory=dict)
    silent_looks: int = 0
    is_draining: bool = False
    trouble: str = ""
    told: Needs | None = None
    installed: Installed | None = None
    why_unusable: str = ""
    differences: list[str] = field(default_factory=list)
    """How its environment differs from the league's. It gets no jobs while it does."""

    @property
    def machine(self) -> str:
        """Its name without the process id, which a restart changes."""
        return self.greeting.name.partition(":")[0]


class Place(NamedTuple):
    """Where a job runs."""

    runner: ConnectedRunner
    cores: tuple[Core, ...]
    is_shared: bool = False


class Job(ABC):
    """One bot's process for one game. Once it is `done` or `lost`, it is told nothing more."""

    number: int
    place: Place

    def __init__(self) -> None:
        self.printed: list[str] = []

    @property
    @abstractmethod
    def description(self) -> str: ...

    @abstractmethod
    def loaded(self) -> None: ...

    @abstractmethod
    def thought(self, number: int, seconds: float, action: str | None) -> None:
        """The bot has used that long on an action, and has chosen it unless it is None."""

    @abstractmethod
    def crashed(self) -> None: ...

    @abstractmethod
    def done(self, report: SeatReport) -> None: ...

    @abstractmethod
    def lost(self) -> None:
        """Its process is gone, through no fault of the bot's."""

    def send(self, message: RunnerMessage) -> None:
        self.place.runner.link.send(message)
