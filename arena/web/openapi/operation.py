"""The terms in which each area describes its routes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Annotated, NamedTuple, TypedDict

from msgspec import Meta, Struct

from arena.model import Kind

API = "/api/v1"
LEAGUE = API + "/leagues/{league}"

Time = Annotated[datetime, Meta(tz=True)]


class Access(Enum):
    ANYONE = auto()
    ACCOUNT = auto()
    ADMIN = auto()


class File(NamedTuple):
    """A body that is not JSON."""

    media_type: str


CSV = File("text/csv")


@dataclass(frozen=True)
class Operation:
    """A body or a reply is a `File`, or a type that msgspec has a schema for."""

    name: str
    route: str
    summary: str
    reply: object
    access: Access = Access.ANYONE
    body: object = None
    query: type[Struct] | None = None
    statuses: Mapping[int, str] = field(default_factory=lambda: {200: "Done"})
    """What each status that comes with `reply` means."""


class Area(NamedTuple):
    name: str
    description: str
    operations: list[Operation]


class Nothing(TypedDict):
    pass


class Who(TypedDict):
    name: str
    kind: Kind
