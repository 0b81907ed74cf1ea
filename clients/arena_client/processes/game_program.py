"""A game process's program: play a game, as the client passes the server's messages on."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from arena_client.bots.failures import traceback_lines
from arena_client.bots.loading import load_bot
from arena_client.driver import BotFailure, IllegalAction, Json, LoadedBot, answer_turn
from arena_client.errors import ClientError
from arena_client.processes import leftovers
from arena_client.processes.link import Assignment, Link
from arena_client.processes.preparation import END, Preparation, mark_output

_IDLE_CALL_SECONDS = 0.001
"""A call that is over sooner had nothing to do, and repeating it at once would only burn a core."""
_REST_SECONDS = 0.01
_KEPT_LETTERS = 15_000


def run(assignment: Assignment, load: Callable[[], LoadedBot]) -> None:
    # The bot's orphans stay under this game, or the launcher would end them along with another game.
    leftovers.adopt_orphans()
    leftovers.signal_when_parent_dies(getattr(signal, "SIGKILL", 0))
    with suppress(ConnectionError):
        play(Link.connect(assignment), load)


def play(link: Link, load: Callable[[], LoadedBot]) -> None:
    """Play the game and say how it went. Raises `ConnectionError` once the link is closed."""
    pid = os.getpid()
    outcome = _outcome(link, load)
    if os.getpid() != pid:
        os._exit(0)  # The bot forked, and its child has called sys.exit.
    link.send(outcome)
    # Staying alive lets the launcher find this process's descendants on every platform.
    while True:
        link.receive()


def _outcome(link: Link, load: Callable[[], LoadedBot]) -> Json:
    try:
        if preparation := _preparation(link):
            preparation.before_loading()
        bot = load()
        _play(bot, link, preparation)
        while bot.keeps_process:
            link.send({"type": "finished", "stays": True})
            _play(bot, link, _preparation(link))
    except IllegalAction as error:
        return _crash(f"chose an illegal action: {error}", [])
    except BotFailure as error:
        return _crash(str(error), error.details)
    except ClientError as error:
        return _crash("did not load", [str(error)])
    except BaseException as error:
        return _crash("crashed", traceback_lines(error))
    return {"type": "finished"}


def _crash(what: str, details: Sequence[str]) -> Json:
    """The message, which can be read whatever bytes the bot put in its error, and however many."""

    def sendable(text: str, kept: int) -> str:
        text = text.encode(errors="backslashreplace").decode()
        return text if len(text) <= 2 * kept else f"{text[:kept]}\n...\n{text[-kept:]}"

    lines = sendable("\n".join(details), _KEPT_LETTERS).splitlines()
    return {"type": "crashed", "what": sendable(what, _KEPT_LETTERS // 10), "details": lines}


def _preparation(link: Link) -> Preparation | None:
    is_next = (message := link.peek()) and message["type"] == "prepare"
    return msgspec.convert(link.receive(), Preparation) if is_next else None


def _think_until_message(link: Link, think: Callable[[], object]) -> None:
    rest = _REST_SECONDS  # First too, as the bot's own next turn may be on its way.
    while not link.peek(rest):
        began = time.perf_counter()
        think()
        rest = _REST_SECONDS if time.perf_counter() - began < _IDLE_CALL_SECONDS else 0


def _play(bot: LoadedBot, link: Link, preparation: Preparation | None) -> None:
    if preparation:
        preparation.before_playing()
    driver = bot.new_driver()
    observed = None
    while True:
        message = link.receive()
        match message["type"]:
            case "turn":
                if preparation:
                    mark_output(message["number"] + 1)
                if message["number"] != observed:  # After a refusal the same turn comes again.
                    observed = message["number"]
                    driver.observe(message["observation"])
                action = answer_turn(driver, message)
                bot.check_imports()
                answer = {"type": "act", "number": message["number"], "action": action}
                if evaluation := getattr(driver, "evaluation", None):
                    answer["evaluation"] = evaluation
                link.send(answer)
            case "result":
                if "observation" in message and message["number"] != observed:  # Another process chose it.
                    driver.observe(message["observation"])
                driver.learn(message["action"], message["result"])
                if think := getattr(driver, "while_we_wait", None):
                    _think_until_message(link, think)
            case "start":
                driver.start(message)
                for step in message["steps"]:
                    driver.observe(step["observation"])
                    driver.learn(step["action"], step["result"])
                link.send({"type": "ready"})
            case "end":
                if preparation:
                    mark_output(END)
                driver.end(message)
                return


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # The launcher ignores it, and that is inherited.
    assignment = Assignment.read()
    run(assignment, lambda: load_bot(assignment.bot, assignment.engine_options))


if __name__ == "__main__":
    main()
