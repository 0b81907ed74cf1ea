"""Runs a tournament's slow work where it holds up no game."""

import os
import pickle
import shutil
from collections.abc import Callable
from subprocess import CalledProcessError
from typing import TypeVar

import structlog
import trio

from arena_client.processes.starting import OWN_PROCESS_GROUP, module_command

log = structlog.get_logger()

_Answer = TypeVar("_Answer")

# With fewer, the work is over in a few hundredths of a second, and a process takes ten times that to start.
_ENTRANTS_FOR_A_PROCESS = 300


async def away_from_play(question: Callable[[], _Answer], entrants: int) -> _Answer:
    """Calls a snapshot's method. A thread shares the GIL with play, so a large field gets a process."""
    if entrants >= _ENTRANTS_FOR_A_PROCESS:
        try:
            return await _in_a_process(question)
        except (OSError, CalledProcessError) as error:
            # A machine that is short of memory refuses or kills it, which must not stop the league.
            log.warning("a tournament's worker failed; using a thread", error=str(error))
    return await trio.to_thread.run_sync(question, abandon_on_cancel=True)


async def _in_a_process(question: Callable[[], _Answer]) -> _Answer:
    question_bytes = await trio.to_thread.run_sync(pickle.dumps, question, abandon_on_cancel=True)
    # It takes one core at most, and yields that to the server and the bots.
    nice, variables = ["nice"] if shutil.which("nice") else [], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    worker = await trio.run_process(
        [*nice, *module_command("arena.tournaments.worker")],
        stdin=question_bytes,
        capture_stdout=True,
        env=variables,
        **OWN_PROCESS_GROUP,
    )
    answer: _Answer = pickle.loads(worker.stdout)
    return answer
