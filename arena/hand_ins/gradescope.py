"""Reads Gradescope's export, in which one file says whose each numbered folder is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import yaml

from arena.hand_ins.names import HandInName, Submitter
from arena_client.submissions.rules import BadSubmission

METADATA = "submission_metadata.yml"
EXPORT_FOLDER = re.compile(r"assignment_\d+_export")
_HAND_IN = re.compile(r"submission_\d+")
_DEEPEST = 100
_AGAIN = "Export the submissions from Gradescope again."


def read_export(entries: Sequence[Path]) -> dict[str, HandInName]:
    """By folder, or empty if these are no export. Most names decide, as a student can name one file."""
    folders = {entry.name for entry in entries if _HAND_IN.fullmatch(entry.name) and entry.is_dir()}
    metadata = next((entry for entry in entries if entry.name == METADATA and entry.is_file()), None)
    if metadata is None or 2 * len(folders) < len(entries) - 1:
        return {}
    found = defaultdict[str, defaultdict[int, dict[str, str]]](lambda: defaultdict(dict))
    try:
        with metadata.open("rb") as file:
            for path, text in _scalars(file):
                match path:
                    case [str(folder), ":submitters", int(number), str(field)] if folder in folders:
                        found[folder][number][field] = text.strip()
    except yaml.YAMLError as error:
        raise BadSubmission(
            f"Cannot read {METADATA}: {' '.join(str(error).split())[:200]}. {_AGAIN}"
        ) from None
    if folders and not found:
        raise BadSubmission(f"{METADATA} names nobody for these folders. {_AGAIN}")
    names = {}
    for folder, people in found.items():
        submitters = tuple(
            Submitter(*(each.get(field, "") for field in (":name", ":sid", ":email")))
            for each in people.values()
        )
        who = " + ".join(each.name for each in submitters)
        names[folder] = HandInName(f"{who}_{folder}", who, "", is_from_site=True, submitters=submitters)
    return names


def _scalars(file: IO[bytes]) -> Iterator[tuple[list[str | int | None], str]]:
    """Each value as text, with the keys that lead to it. Streamed, as autograders' output is long."""
    path: list[str | int | None] = []  # None stands where a mapping's next key is due.
    for event in yaml.parse(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
            if len(path) > _DEEPEST:
                raise yaml.YAMLError("it is nested too deeply")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif isinstance(event, yaml.ScalarEvent) and path and path[-1] is not None:
            yield path, event.value
        if path:
            last = path[-1]
            path[-1] = (
                getattr(event, "value", "") if last is None else last + 1 if isinstance(last, int) else None
            )
