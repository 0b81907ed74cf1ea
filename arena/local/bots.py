"""Starts each bot in the way that suits it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from arena.local.contestant import BotSpec, Contestant
from arena.local.engine_bot import EngineBot
from arena.local.guard import Guard, guarding
from arena.local.process_bot import ProcessBot
from arena.model import SetupError
from arena_client.errors import ClientError
from arena_client.terminal import printable


@contextmanager
def starting_bots(specs: Sequence[BotSpec]) -> Iterator[list[Contestant]]:
    """The bots, which start loading at once. Their processes end when the block is left or Arena dies."""
    with guarding(has_engines=any(spec.is_engine for spec in specs)) as guard, ExitStack() as stack:
        bots = []
        for spec in specs:
            with naming_failure(spec):
                bots.append(start_bot(spec, guard, stack))
        yield bots


def start_bot(spec: BotSpec, guard: Guard, stack: ExitStack) -> Contestant:
    """Raises `ClientError`. Closing the stack blocks until the bot's launcher is gone."""
    # Windows cannot wait for a pipe in the event loop, and pondering needs the client's driver.
    if sys.platform != "win32" and spec.is_own_engine and not spec.engine_command.ponders:
        return EngineBot(spec, guard, stack)
    return ProcessBot(spec, stack)


@contextmanager
def naming_failure(spec: BotSpec) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        raise SetupError(f"bot {spec.label}: {printable(str(error))}") from None
