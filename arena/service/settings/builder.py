"""Builds a league from stored settings. A game reads its files from disk, so uploads are put there first."""

import hashlib
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.leagues.config import file_keys, needs_operator, parse_leagues
from arena.leagues.league import League, SettingsSource
from arena.model import Json, SetupError


def read_named_files(config: Json) -> dict[str, bytes]:
    """The content of each file that a config file's league names, by setting. Never pass a request's."""
    try:
        return {key: Path(config[key]).read_bytes() for key in file_keys(config) if config.get(key)}
    except OSError as error:
        raise SetupError(f"Cannot read {error.filename}: {error.strerror}.") from error


class LeagueBuilder:
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup

    @cached_property
    def _folder(self) -> Path:
        """Made when it is first needed, so that a server with no uploads can start on a full disk."""
        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="arena-files-")))

    def build(
        self,
        name: str,
        config: Json,
        files: Mapping[str, bytes],
        *,
        stored: bool = False,
        keeps_broken: bool = False,
    ) -> League:
        """An admin's league, in whose settings each file stands by its bare name. Blocks."""
        if needs_operator(config):
            raise SetupError(
                "Only the config file can name a command, a module, python or a program's settings. "
                "Here you can choose a library's own game, such as kaggle:connectx."
            )
        config = {key: value for key, value in config.items() if stored or key != "described"}
        paths = {key: self._put(Path(config[key]).name, content) for key, content in files.items()}
        try:
            [league] = parse_leagues(
                {"leagues": {name: config | {key: str(paths[key]) for key in paths}}},
                stored=stored,
                keeps_broken=keeps_broken,
            )
        except SetupError as error:
            message = str(error).removeprefix(f"leagues.{name}").lstrip(".: ")
            for path in paths.values():
                message = message.replace(str(path), path.name)
            raise SetupError(message) from error
        return replace(
            league, config=league.config | {key: config[key] for key in paths}, source=SettingsSource.ADMIN
        )

    def _put(self, name: str, content: bytes) -> Path:
        try:
            path = self._folder / hashlib.sha256(content).hexdigest() / name
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                # A full disk must not leave half a book under the name.
                draft = path.parent.with_suffix(".draft")
                draft.write_bytes(content)
                draft.replace(path)
        except OSError as error:
            raise SetupError(f"cannot keep {name} in the temporary folder: {error.strerror}.") from error
        return path
