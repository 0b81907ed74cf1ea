"""A match's folder."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.model import SetupError


class MatchFolder:
    """A new folder under `parent`, numbered after those of earlier matches."""

    def __init__(self, parent: Path) -> None:
        with _writing_in(parent):
            parent.mkdir(parents=True, exist_ok=True)
            earlier = (re.fullmatch(r"match-([0-9]+)(\.\w+)?", path.name) for path in parent.iterdir())
            for number in itertools.count(1 + max((int(found[1]) for found in earlier if found), default=0)):
                self.folder = parent / f"match-{number:03}"
                with suppress(FileExistsError):  # Another match has just taken it.
                    self.folder.mkdir()
                    break

    def save(self, name: str, text: str) -> None:
        with _writing_in(self.folder):
            (self.folder / name).write_text(text, encoding="utf-8")

    def add_to_joined_file(self, suffix: str, text: str) -> None:
        with _writing_in(self.folder.parent), self.joined_file(suffix).open("a", encoding="utf-8") as file:
            file.write(text)

    def joined_file(self, suffix: str) -> Path:
        """The one file of all the games. It is beside the folder, so that `FOLDER/*` has each game once."""
        return self.folder.with_suffix(suffix)

    def log(self, name: str, lines: Iterable[str]) -> None:
        with _writing_in(self.folder), (self.folder / name).open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot save replays in {folder}: {error.strerror}.") from error
