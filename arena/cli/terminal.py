"""The terminal, and tables for it, whose cells may hold anything that a user typed."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

from arena_client.output import relayed_output
from arena_client.terminal import say
from bayeselo.command.terminal import table_lines


def relayed_terminal() -> AbstractContextManager[None]:
    """Keeps a slow or closed terminal from holding up games."""
    if sys.stdout and sys.stdout.isatty():  # Its size cannot be read through the relay.
        os.environ["COLUMNS"], os.environ["LINES"] = map(str, shutil.get_terminal_size())
    return relayed_output()


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in table_lines(headings, rows):
        say(line)
