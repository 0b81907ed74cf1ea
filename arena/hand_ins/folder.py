"""Sorts a folder of hand-ins into one source of code for each. All of it blocks on the disk."""

import os
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from arena.hand_ins.canvas import original_names
from arena.hand_ins.gradescope import EXPORT_FOLDER, METADATA, read_export
from arena.hand_ins.names import HandInName, NameIndex, Owners, likeliest_sites, read_name
from arena.hosting.disk_space import check_room
from arena_client.submissions.archive import unpack_verbatim
from arena_client.submissions.manifest import MANIFEST_NAME
from arena_client.submissions.rules import (
    MB,
    ArchiveLimits,
    BadSubmission,
    is_archive,
    not_a_file,
    plain_path,
)
from arena_client.submissions.sources import is_clutter, list_file, list_folder, list_zip

ALL_HAND_INS = ArchiveLimits(2000 * MB, 4000 * MB, 100_000)


class HandIn(NamedTuple):
    name: HandInName
    source: Path
    problem: str = ""


def zip_hand_ins(folder: Path, upload: Path, leave_out: Path | None = None) -> dict[str, str]:
    """Returns why each hand-in that is left out is. No link is followed: a student may have made it."""
    unread = {}
    with zipfile.ZipFile(upload, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for entry in _entries(folder):
            if leave_out and leave_out.resolve().is_relative_to(folder.resolve() / entry.name):
                continue
            try:
                if entry.is_symlink():
                    raise not_a_file(entry.name, is_link=True)
                listing = list_folder(entry, ALL_HAND_INS) if entry.is_dir() else list_file(entry)
                prefix = plain_path(entry.name) + "/" if entry.is_dir() else ""
                if not listing.members:
                    raise BadSubmission("It has no files. Ask its author for them.")
            except BadSubmission as error:
                unread[entry.name] = str(error)
                continue
            for member in listing.members:
                with member.open() as original, archive.open(prefix + member.path, "w") as copy:
                    shutil.copyfileobj(original, copy)
    return unread


def sort_hand_ins(upload: Path, workplace: Path, index: NameIndex) -> list[HandIn]:
    """`upload` is a folder or a zip, which is taken apart."""
    if upload.is_file():
        with list_zip(upload, keep_clutter=True) as listing:
            size = sum(member.claimed_size for member in listing.members)
        ALL_HAND_INS.check_unpacked(size)
        check_room(workplace, size)
        unpack_verbatim(upload, upload := workplace / "unpacked", ALL_HAND_INS)
    groups: defaultdict[str, list[tuple[HandInName, Path]]] = defaultdict(list)
    entries = _entries(_unwrapped(upload, index))
    sites = likeliest_sites([entry.name for entry in entries])
    exported = read_export(entries)
    names = {
        entry: name
        for entry in entries
        if not (exported and entry.name == METADATA)
        and (name := exported.get(entry.name) or read_name(entry.name, is_folder=entry.is_dir(), sites=sites))
    }
    title = _rest_of_title(names.values(), index)
    for entry, name in names.items():
        groups[name.group].append((name._replace(who=name.who.removeprefix(title)), entry))
    return [_gather(parts, workplace / f"hand-in-{number}") for number, parts in enumerate(groups.values())]


def _rest_of_title(names: Collection[HandInName], index: NameIndex) -> str:
    """What Blackboard's names all have before the login, if the assignment's title has an underscore."""
    titled = [name for name in names if "_attempt_" in name.group and name.is_from_site]
    if len({name.who for name in titled}) < 2 or any(index.find(name).is_whole for name in titled):
        return ""
    shared = os.path.commonprefix([name.who for name in titled])  # noqa: RUF071 (they are not paths)
    return shared[: shared.rfind("_") + 1]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))


def _unwrapped(folder: Path, index: NameIndex) -> Path:
    """Inside any folder that holds everything and is nobody's."""
    while len(entries := _entries(folder)) == 1 and entries[0].is_dir():
        name = read_name(entries[0].name, is_folder=True)
        if name is None or name.is_from_site or (owners := index.find(name)).is_id:
            break
        if EXPORT_FOLDER.fullmatch(entries[0].name):
            return entries[0]
        others = (_owners(entry, index).people - owners.people for entry in _entries(entries[0]))
        # Or a team could name itself after the folder, and be handed the whole class's code.
        if owners.people and any(others):
            raise BadSubmission(
                f"{entries[0].name!r} may be one hand-in or a folder of them. "
                "Rename it after its student's id, or send only what it holds."
            )
        if owners.people:
            break
        folder = entries[0]
    return folder


def _owners(entry: Path, index: NameIndex) -> Owners:
    name = read_name(entry.name, is_folder=entry.is_dir())
    return index.find(name) if name else Owners(set())


def _gather(parts: list[tuple[HandInName, Path]], folder: Path) -> HandIn:
    first = parts[0][0]
    originals = original_names({name.file: entry for name, entry in parts if name.canvas_id})
    for name, entry in parts:
        try:
            target = folder / plain_path(originals.get(name.file, name.file))
        except BadSubmission as error:
            return HandIn(first, folder, str(error))
        if target == folder and entry.is_file():
            return HandIn(first, folder, "One of its files has no name. Rename it.")
        if target.exists():
            return HandIn(first, folder, f"It has two files called {name.file}. Remove one.")
        target.parent.mkdir(parents=True, exist_ok=True)
        entry.rename(target)
    # A zip that comes with a report, or alone in its folder, is the code.
    entries = _entries(folder)
    zips = [entry for entry in entries if is_archive(entry)]
    has_code = any(
        entry.suffix == ".py" or entry.name == MANIFEST_NAME or entry.is_dir() for entry in entries
    )
    return HandIn(first, zips[0] if len(zips) == 1 and not has_code else folder)
