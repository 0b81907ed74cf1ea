"""Things outside the project that some tests need."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

_SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def program(name):
    """The path of a system program. Without it the test skips, or fails under CI."""
    # Debian installs Stockfish outside root's PATH, and PgBouncer outside everyone else's.
    found = shutil.which(name) or shutil.which(name, path="/usr/games:/usr/sbin")
    if found is None:
        _do_without(name)
    return found


def file(path, name):
    """The same for a file that is installed."""
    if not path.exists():
        _do_without(name)
    return path


def package(name):
    """The same for a Python package, which is not imported."""
    if importlib.util.find_spec(name) is None:
        _do_without(name)


def fact(is_installed, name):
    """The same for anything else that the caller has looked for."""
    if not is_installed:
        _do_without(name)


def _do_without(name):
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed", allow_module_level=True)


def reference_data(name):
    """A folder of third-party reference files, which are kept beside the checkout and not in it."""
    folder = _SHARED_DATA / name
    if not folder.is_dir():
        pytest.skip(f"the reference data '{name}' is not beside this checkout")
    return folder
