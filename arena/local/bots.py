"""Starts each bot in the way that suits it."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from arena.local.contestant import BotSpec, Contestant
from arena.local.engine_bot import EngineBot
from arena.local.engine_guard import EngineGuard, guarding_engines
from arena.local.process_bot import ProcessBot
from arena.local.temporary_files import temporary_files
from arena.model import SetupError
from arena_client.errors import ClientError
from arena_client.terminal import printable


@contextmanager
def starting_bots(specs: Sequence[BotSpec]) -> Iterator[list[Contestant]]:
    """The bots, which start loading at once. Their processes end when the block is left or Arena dies."""
    with temporary_files(), ExitStack() as stack:
        guard, bots = start_guard(specs, stack), []
        for spec in specs:
            with naming_failure(spec):
                bots.append(start_bot(spec, guard, stack))
        yield bots


def start_guard(specs: Iterable[BotSpec], stack: ExitStack) -> EngineGuard | None:
    has_engines = sys.platform != "win32" and any(spec.is_engine for spec in specs)
    return stack.enter_context(guarding_engines()) if has_engines else None


def start_bot(spec: BotSpec, guard: EngineGuard | None, stack: ExitStack) -> Contestant:
    """Raises `ClientError`. Closing the stack blocks until the bot's launcher is gone."""
    # Windows cannot wait for a pipe in the event loop, and pondering needs the client's driver.
    if guard and spec.is_engine and not spec.is_hand_in and not spec.engine_command.ponders:
        return EngineBot(spec, guard, stack)
    bot = ProcessBot(spec)
    stack.callback(bot.spool.close)
    stack.enter_context(bot.launcher)
    return bot


@contextmanager
def naming_failure(spec: BotSpec) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        raise SetupError(f"bot {spec.label}: {printable(str(error))}") from None


def has_search_limit(spec: BotSpec) -> bool:
    """Whether a bot, which must have loaded, limits its own search."""
    return spec.is_engine and not spec.is_hand_in and spec.engine_command.has_search_limit
