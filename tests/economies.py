"""Settings of the whole test run that save processor time and change nothing that a test checks."""

import compileall
import gc
import os
import sys
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]


def pytest_configure(config):
    # Idle BLAS threads spin, and the workers already use every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.dont_write_bytecode = False
    if not hasattr(config, "workerinput"):
        # Under PYTHONDONTWRITEBYTECODE, each of the hundreds of commands would compile Arena again.
        for package in ("arena", "bayeselo", "clients/arena_client"):
            compileall.compile_dir(_ROOT / package, quiet=2)


def pytest_sessionstart():
    gc.set_threshold(20_000, 20, 20)


def pytest_collection_finish():
    """As the server does, so that no collection scans the imported modules again."""
    gc.freeze()
