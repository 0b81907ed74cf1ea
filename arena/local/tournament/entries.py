"""Turns the BOT arguments into a tournament's entries. Nothing here runs a bot's code."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.hand_ins.folder import sort_hand_ins, zip_hand_ins
from arena.hand_ins.names import HandInName, NameIndex
from arena.local.contestant import short_name
from arena.model import SetupError
from arena_client.bots.checkout import is_package
from arena_client.submissions.archive import pack
from arena_client.submissions.manifest import MANIFEST_NAME
from arena_client.submissions.rules import ArchiveLimits, BadSubmission

_LONGEST_NAME = 40


@dataclass(frozen=True)
class EnteredBot:
    name: str
    source: str
    """As the user gave it, or the folder of hand-ins that it came from."""
    archive: Path | None = None
    """Its code, if it is run as a submission is."""
    sha256: str | None = None
    problem: str = ""
    """Why it cannot be run at all."""


class EntryReader:
    def __init__(self, workplace: Path, limits: ArchiveLimits, out: Path, *, packs_all: bool) -> None:
        """`packs_all` makes a submission of every bot, as the sandbox needs."""
        self._workplace = workplace
        self._limits = limits
        self._out = out
        self._packs_all = packs_all

    def read(self, sources: Sequence[str]) -> list[EnteredBot]:
        """In the order given, each with a name of its own. Blocks on the disk."""
        entries = []
        for source, name in zip(sources, _names(sources), strict=True):
            path = Path(source)
            if not _is_path(path):
                entries.append(self._command(name, source))
            elif _holds_hand_ins(path, is_alone=len(sources) == 1):
                entries += self._hand_ins(path)
            elif self._packs_all or _is_zip(path) or (path.is_dir() and not _is_plain_package(path)):
                entries.append(self._packed(name, source, path))
            else:
                entries.append(EnteredBot(name, source))
        return _with_distinct_names(entries)

    def _command(self, name: str, source: str) -> EnteredBot:
        if not self._packs_all:
            return EnteredBot(name, source)
        folder = self._new_folder()
        (folder / MANIFEST_NAME).write_text(
            f"run = {json.dumps(source, ensure_ascii=False)}", "utf-8", "replace"
        )
        return self._packed(name, source, folder)

    def _hand_ins(self, path: Path) -> list[EnteredBot]:
        folder = self._new_folder()
        try:
            # Sorting moves the files, so it is given a copy.
            upload = folder / "hand-ins.zip" if path.is_dir() else path
            unread = zip_hand_ins(path, upload, leave_out=self._out) if path.is_dir() else {}
            hand_ins = sort_hand_ins(upload, folder, NameIndex(()))
        except BadSubmission as error:
            raise SetupError(f"Cannot read the hand-ins in {path}: {error}") from None
        except OSError as error:
            raise SetupError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
        entries = [
            EnteredBot(name, str(path), problem=each.problem)
            if each.problem
            else self._packed(name, str(path), each.source)
            for name, each in zip(_hand_in_names([each.name for each in hand_ins]), hand_ins, strict=True)
        ]
        return entries + [EnteredBot(name, str(path), problem=why) for name, why in unread.items()]

    def _packed(self, name: str, source: str, path: Path) -> EnteredBot:
        archive = self._new_folder() / "submission.zip"
        try:
            return EnteredBot(name, source, archive, pack(path, archive, self._limits).sha256)
        except BadSubmission as error:
            return EnteredBot(name, source, problem=str(error))

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._workplace))


def has_hand_ins(sources: Sequence[str]) -> bool:
    """Whether any of the BOT arguments is a folder or a zip of hand-ins."""
    paths = filter(_is_path, map(Path, sources))
    return any(_holds_hand_ins(path, is_alone=len(sources) == 1) for path in paths)


def _is_path(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # A command may be longer than any file's name.
        return False


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def _is_plain_package(folder: Path) -> bool:
    return is_package(folder) and not (folder / MANIFEST_NAME).exists()


def _holds_hand_ins(path: Path, *, is_alone: bool) -> bool:
    if not path.is_dir():
        return is_alone and _is_zip(path)
    if (path / MANIFEST_NAME).exists() or is_package(path):
        return False
    has_others = any(any(path.glob(pattern)) for pattern in ("*.zip", f"*/{MANIFEST_NAME}"))
    return is_alone or has_others or len(list(path.glob("*.py"))) != 1


def _names(sources: Sequence[str]) -> list[str]:
    """Two files of one name are told apart by their folders."""
    names = [_name(source) for source in sources]
    counts = Counter(names)
    return [
        f"{Path(source).absolute().parent.name}-{name}"
        if counts[name] > sources.count(source) and _is_path(Path(source))
        else name
        for source, name in zip(sources, names, strict=True)
    ]


def _name(source: str) -> str:
    if source.startswith(("uci:", "exec:")):
        words = [Path(word).name.removesuffix(".py") for word in source.partition(":")[2].split()]
        return short_name(" ".join(words))
    if (path := Path(source)).suffix.lower() in (".py", ".zip"):
        return path.stem
    return path.resolve().name if _is_path(path) else path.name.rpartition(".")[2]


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


def _with_distinct_names(entries: Sequence[EnteredBot]) -> list[EnteredBot]:
    named: dict[str, EnteredBot] = {}
    for entry in entries:
        name = plain = _plain(entry.name)
        copy = 1
        while name.casefold() in named:
            name = f"{plain}-{(copy := copy + 1)}"
        named[name.casefold()] = replace(entry, name=name)
    return list(named.values())
