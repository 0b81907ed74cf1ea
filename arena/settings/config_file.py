"""Reading the config file."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from arena.model import Json, SetupError

_Parsed = TypeVar("_Parsed")

TABLES = ("leagues", "server", "sign_in", "mail")


def read_config(path: Path, parse: Callable[[Json, Path], _Parsed]) -> _Parsed:
    """What `parse` makes of the file's TOML and its folder. Any error names the file."""
    try:
        return parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from error
    except SetupError as error:
        raise SetupError(f"{path}: {error}") from error
