"""Types for league settings. Each description is what a config error lists as allowed."""

from functools import cache
from typing import Annotated, get_type_hints

from msgspec import Meta

Count = Annotated[int, Meta(ge=0, le=1_000_000, description="a whole number from 0 to 1000000")]
PositiveCount = Annotated[int, Meta(ge=1, le=1_000_000, description="a whole number from 1 to 1000000")]
Seconds = Annotated[float, Meta(gt=0, le=1e8, description="a number of seconds above 0, up to 100000000")]
Points = Annotated[float, Meta(ge=0, le=1e6, description="a number from 0 to 1000000")]
Scale = Annotated[float, Meta(ge=1, le=1e6, description="a number from 1 to 1000000")]
Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
Span = Annotated[float, Meta(ge=0, le=10_000, description="a number from 0 to 10000")]
Switch = Annotated[bool, Meta(description="true or false")]
Name = Annotated[str, Meta(pattern=r"\A\S(.{0,78}\S)?\Z", description="a name of 1 to 80 characters")]
Names = Annotated[tuple[Name, ...], Meta(description="a list of names of 1 to 80 characters")]
Bounds = Annotated[
    dict[Name, Points],
    Meta(min_length=1, description="a table of names and their lower bounds, such as { B = 0, A = 1000 }"),
]
Description = Annotated[str, Meta(max_length=5000, description="up to 5000 characters of Markdown")]
"""Text of several lines, which is taken as it is typed."""
FileName = Annotated[str, Meta(description="a file's path, in quotes, from the config file's folder")]
"""A file on the server. Such a setting is neither shown to players nor stored, so it needs a default."""


@cache
def file_settings(group: type) -> frozenset[str]:
    return frozenset(
        key for key, hint in get_type_hints(group, include_extras=True).items() if hint == FileName
    )
