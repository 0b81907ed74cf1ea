"""Turns the BOT arguments into a tournament's entries. Nothing here runs a bot's code."""

# A command may be longer than any file's name, for which pathlib's tests raise an error.
# ruff: noqa: PTH110, PTH112, PTH113

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.hand_ins.folder import ALL_HAND_INS, sort_hand_ins, zip_hand_ins
from arena.hand_ins.names import HandInName, NameIndex
from arena.local.contestant import ENGINE, PROGRAM, BotSpec, check_arguments, name_from, name_parts, stem_of
from arena.model import SetupError
from arena_client.bots.arguments import split_arguments
from arena_client.bots.checkout import is_package
from arena_client.submissions.archive import pack
from arena_client.submissions.bot_files import bot_files
from arena_client.submissions.manifest import MANIFEST_NAME, NO_COMMANDS, LeagueCommands, implied_script
from arena_client.submissions.rules import ArchiveLimits, BadSubmission, is_archive
from arena_client.submissions.sources import list_folder

_LONGEST_NAME = 40
_LONGEST_ENDING = 30


@dataclass
class EntryReader:
    """Reads the BOT arguments. What it packs goes among the temporary files."""

    limits: ArchiveLimits
    out: Path
    packs_all: bool
    """Whether to make a submission of every bot, as the sandbox needs."""
    commands: LeagueCommands = NO_COMMANDS

    def read(self, sources: Sequence[str]) -> list[BotSpec]:
        """In the order given, each with a name of its own. Blocks on the disk."""
        entries = []
        for source in sources:
            check_arguments(source)
        for source, name in zip(sources, _names(sources), strict=True):
            bot = split_arguments(source)[0]
            path = Path(bot)
            if _holds_hand_ins(Path(source), is_alone=len(sources) == 1):
                entries += self._hand_ins(path)
            elif self.packs_all or _is_submission(path):
                entries.append(self._packed(name, source, path if os.path.exists(path) else _folder_for(bot)))
            else:
                entries.append(BotSpec(name, source))
        return _with_distinct_names(entries)

    def _hand_ins(self, path: Path) -> list[BotSpec]:
        folder = Path(tempfile.mkdtemp())
        try:
            # Sorting moves the files, so it is given a copy.
            upload = folder / "hand-ins.zip" if path.is_dir() else path
            unread = zip_hand_ins(path, upload, leave_out=self.out) if path.is_dir() else {}
            hand_ins = sort_hand_ins(upload, folder, NameIndex(()))
        except BadSubmission as error:
            raise SetupError(f"Cannot read the hand-ins in {path}: {error}") from None
        except OSError as error:
            raise SetupError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
        entries = [
            BotSpec(name, str(path), problem=each.problem)
            if each.problem
            else self._packed(name, str(path), each.source)
            for name, each in zip(_hand_in_names([each.name for each in hand_ins]), hand_ins, strict=True)
        ]
        return entries + [BotSpec(name, str(path), problem=why) for name, why in unread.items()]

    def _packed(self, name: str, source: str, path: Path) -> BotSpec:
        archive = Path(tempfile.mkdtemp(), "submission.zip")
        try:
            return BotSpec(
                name, source, archive=archive, sha256=pack(path, archive, self.limits, self.commands).sha256
            )
        except BadSubmission as error:
            return BotSpec(name, source, problem=str(error))


def listed_bots(arguments: Sequence[str]) -> list[str]:
    """The BOT arguments, with the lines of each .txt file in its place."""
    sources = []
    for argument in arguments:
        if not (argument.lower().endswith(".txt") and os.path.isfile(argument)):
            sources.append(argument)
            continue
        try:
            lines = map(str.strip, Path(argument).read_text("utf-8-sig").splitlines())
        except (OSError, UnicodeError) as error:
            why = error.strerror if isinstance(error, OSError) else "it must be saved as UTF-8"
            raise SetupError(f"Cannot read {argument}: {why}.") from None
        if not (listed := [line for line in lines if line and not line.startswith("#")]):
            raise SetupError(f"{argument} lists no bots. Write one on each line.")
        sources += listed
    return sources


def has_hand_ins(sources: Sequence[str]) -> bool:
    """Whether any of the BOT arguments is a folder or a zip of hand-ins."""
    return any(_holds_hand_ins(Path(source), is_alone=len(sources) == 1) for source in sources)


def _folder_for(command: str) -> Path:
    """A submission that only runs a command or a module."""
    manifest = Path(tempfile.mkdtemp(), MANIFEST_NAME)
    manifest.write_text(f"run = {json.dumps(command, ensure_ascii=False)}", "utf-8", "replace")
    return manifest.parent


def _is_submission(path: Path) -> bool:
    """Whether it is an archive, or a folder other than a plain package."""
    if os.path.isdir(path):
        return (path / MANIFEST_NAME).exists() or not is_package(path)
    return is_archive(path)


def _holds_hand_ins(path: Path, *, is_alone: bool) -> bool:
    if not os.path.isdir(path):
        return is_alone and path.suffix.lower() == ".zip" and os.path.isfile(path)
    if (path / MANIFEST_NAME).exists() or is_package(path):
        return False
    has_others = any(any(path.glob(pattern)) for pattern in ("*.zip", f"*/{MANIFEST_NAME}"))
    return is_alone or has_others or not _is_one_bot(path)


def _is_one_bot(folder: Path) -> bool:
    if implied_script([each.name for each in folder.glob("*.py")]):
        return True
    try:
        return len(bot_files(list_folder(folder, ALL_HAND_INS).members)) == 1
    except (BadSubmission, OSError):
        return False


def _names(sources: Sequence[str]) -> list[str]:
    """Namesakes are told apart by the parts of their arguments that differ."""
    names = _names_of_bots([split_arguments(source)[0] for source in sources])
    parts = [name_parts(split_arguments(each)[1] or re.findall(r"\s(\w+=\S*)", each)) for each in sources]
    shared: dict[str, set[str]] = {}
    for name, own in zip(names, parts, strict=True):
        shared[name] = shared.get(name, set(own)) & set(own)
    endings = [
        "".join(f"-{part}" for part in own if part not in shared[name])[-_LONGEST_ENDING:]
        for name, own in zip(names, parts, strict=True)
    ]
    return [name[: _LONGEST_NAME - len(end)] + end for name, end in zip(names, endings, strict=True)]


def _names_of_bots(sources: Sequence[str]) -> list[str]:
    """Two files of one name are told apart by their folders."""
    names = [_name(source) for source in sources]
    counts = Counter(names)
    return [
        f"{Path(source).absolute().parent.name}-{name}"
        if counts[name] > sources.count(source) and os.path.exists(source)
        else name
        for source, name in zip(sources, names, strict=True)
    ]


def _name(source: str) -> str:
    if source.startswith((ENGINE, PROGRAM)):
        words = [Path(word).name.removesuffix(".py") for word in source.partition(":")[2].split()]
        return name_from(words)
    if stem_of(source) != (path := Path(source)).name:
        return stem_of(source)
    return path.resolve().name if os.path.exists(path) else path.name.rpartition(".")[2]


def _hand_in_names(names: Sequence[HandInName]) -> list[str]:
    """Namesakes keep what follows the name in their files, as a number would not say which is whose."""
    counts = Counter(_plain(name.who).casefold() for name in names)
    return [
        name.group[name.group.find(name.who) :] if counts[_plain(name.who).casefold()] > 1 else name.who
        for name in names
    ]


def _plain(name: str) -> str:
    # Bots put their opponent's name in the names of files.
    return re.sub(r"[^\w .+-]+", "_", name)[:_LONGEST_NAME].strip(" .") or "bot"


def _with_distinct_names(entries: Sequence[BotSpec]) -> list[BotSpec]:
    named: dict[str, BotSpec] = {}
    for entry in entries:
        name = plain = _plain(entry.label)
        copy = 1
        while name.casefold() in named:
            name = f"{plain}-{(copy := copy + 1)}"
        named[name.casefold()] = replace(entry, label=name, given_name=name)
    return list(named.values())
