"""The one conversion from a stored time, in seconds since the epoch, to what is shown."""

from datetime import UTC, datetime
from typing import Annotated, overload

from msgspec import Meta

Time = Annotated[datetime, Meta(tz=True)]


@overload
def as_datetime(seconds: float) -> datetime: ...
@overload
def as_datetime(seconds: None) -> None: ...
def as_datetime(seconds: float | None) -> datetime | None:
    """The time in UTC, without its fraction of a second."""
    return None if seconds is None else datetime.fromtimestamp(seconds // 1, UTC)


def as_iso(seconds: float) -> str:
    return f"{as_datetime(seconds):%Y-%m-%dT%H:%M:%SZ}"


def to_the_second(seconds: float) -> str:
    return f"{as_datetime(seconds):%Y-%m-%d %H:%M:%S} UTC"


def to_the_minute(seconds: float) -> str:
    """The time in UTC, for a column or a sentence that names the zone itself."""
    return f"{as_datetime(seconds):%Y-%m-%d %H:%M}"
