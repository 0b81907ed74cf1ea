"""Plays a TextArena game as the library's own loop does, which reads a side's text once for each turn.

The library judges invalid moves, so its points stand. Only where it would ask one side for ever does that
side lose here, and the others play on if they can.
"""

import importlib
import json
import os
import random
import re
import sys
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from arena.programs.libraries.serving import Maker, Unplayable
else:
    from serving import Maker, Unplayable

_SILENCE = ""
"""The action of a side that is out. No game takes it for a move, though it may do in a discussion."""
_WIN, _LOSS = 1.0, -1.0
_PLAYER_COUNTS = (2, 1, *range(3, 17))
_SPARE_INVALID_MOVES = 10
"""A side that is asked again so often beyond the game's allowance would be asked for ever."""
_PART_BYTES = 1_500_000
"""The most for a turn's text, and for a step's messages, so that no side can make a reply too long."""
_TALK_BYTES = 48_000_000
"""The most that the sides' words may take in a stored game, where each side is told what each has said."""
_SHORT_ACTION = 200
_FAILS_WHEN_WON = {"0.7.4": {"Briscola": 3, "Checkers": 2, "FifteenPuzzle": 1, "Golf": 3}}
"""By version, the fewest players with which a game raises at its end, which no short trial reaches."""

Json = dict[str, Any]


class TextGame:
    def __init__(self, library: Any, name: str, seed: int, players: int | None, settings: Json) -> None:
        self._name = name
        self._messages: list[Json] = []
        self._listen(library)
        self._env = _started(library, name, seed, players, settings, self._messages)
        self._state = self._env.state
        self._has_partners = isinstance(self._state, library.TeamMultiPlayerState)
        self._sides = range(self._state.num_players)
        fewest = _FAILS_WHEN_WON.get(library.__version__, {}).get(name.partition("-")[0])
        if fewest and len(self._sides) >= fewest:
            remedy = f"Set `players` to {fewest - 1}." if fewest > 2 else "Choose another game."
            raise Unplayable(f"{name} fails in TextArena {library.__version__} when it is won. {remedy}")
        self._texts = ["" for _ in self._sides]
        """What each side was given at its latest turn."""
        self._bytes_left = [_TALK_BYTES // (len(self._sides) * (len(self._sides) + 1)) for _ in self._sides]
        self._invalid_moves = 0
        """How many the side to act has made in a row."""
        self._is_invalid = False
        self._stuck: set[int] = set()
        """The sides that the library would have asked for ever."""
        rules = " ".join(message["text"] for message in self._messages)
        self._examples = list(dict.fromkeys(re.findall(r"\[[^][]{1,40}\]", rules)))
        self._watch_invalid_moves()

    def first_reply(self) -> Json:
        return self._next_turn() | {
            "title": self._name,
            "sides": [f"player {side}" for side in self._sides],
            "rules": "average" if self._has_partners or len(self._sides) == 1 else "bayeselo",
        }

    def act(self, actions: dict[int, str]) -> Json:
        [(side, action)] = actions.items()
        size = len(json.dumps(action))
        if size > max(_SHORT_ACTION, self._bytes_left[side]):
            why = f"You have written too much in this game. Answer in under {_SHORT_ACTION} bytes."
            return {"refused": {side: why}}
        self._bytes_left[side] -= size
        try:
            is_over = self._step(side, action)
            allowance = getattr(self._state, "error_allowance", 0) + _SPARE_INVALID_MOVES
            if not is_over and self._invalid_moves > (0 if side in self._stuck else allowance):
                return self._play_past(side)
            return self._last_reply() if is_over else self._next_turn()
        except Exception as error:
            if self._is_invalid or side in self._stuck:
                return self._forfeit(side)
            # The fault is the action's or the game's, and Arena finds out which.
            raise _explained(self._name, error, "Choose another game.") from error

    def _step(self, side: int, action: str) -> bool:
        """Returns whether the game is over."""
        self._is_invalid, first = False, len(self._messages)
        is_over = bool(self._env.step(action=action)[0])
        if self._name.startswith("Poker-"):
            # An eliminated player is still dealt cards. Once it has won chips, its bet is awaited for ever.
            table = self._state.game_state
            table["folded_players"] |= {each for each in self._eliminated() if table["player_chips"][each]}
        if action and all(message.get("from") != side for message in self._messages[first:]):
            self._messages.insert(first, {"from": side, "to": [], "text": action})
        is_asked_again = self._is_invalid and self._state.current_player_id == side
        self._invalid_moves = self._invalid_moves + 1 if is_asked_again else 0
        return is_over

    def _play_past(self, side: int) -> Json:
        """Give the side the loss, and try the examples in the rules until the game goes on."""
        self._stuck.add(side)
        if len(self._sides) - len(self._losers()) > 1:
            self._messages.append({"text": f"Player {side} has lost by invalid moves, and is played for."})
            # Poker removes a side only for a move that it cannot read.
            for action in [_SILENCE, _SILENCE, *self._examples]:
                first = len(self._messages)
                if self._step(side, action):
                    return self._last_reply()
                if not self._invalid_moves:
                    return self._next_turn()
                del self._messages[first:]
        return self._forfeit(side)

    def _losers(self) -> set[int]:
        offenders = {side for side in self._sides if self._state.game_info[side].get("invalid_move")}
        return offenders | self._stuck | self._eliminated()

    def _eliminated(self) -> set[int]:
        return set(getattr(self._state, "elimination_order", ()))

    def _next_turn(self) -> Json:
        side, text = self._env.get_observation()
        if not isinstance(text, str):
            raise Unplayable(f"{self._name} gives its players lists, and not text. Name it without -raw.")
        keep = len(os.path.commonprefix([self._texts[side], text]))  # noqa: RUF071 (These are not paths.)
        self._texts[side] = text
        observation = {"keep": keep, "text": _cut(text[keep:], _PART_BYTES)}
        return {"turns": {side: {"observation": observation, "default": _SILENCE}}} | self._new_messages()

    def _last_reply(self) -> Json:
        rewards, about = self._env.close()
        for reason in dict.fromkeys(about[side].get("reason") for side in self._sides):
            self._messages += [{"text": str(reason)}] if reason else []
        points = [_LOSS if side in self._stuck else float(rewards[side]) for side in self._sides]
        reply = {"points": points} | self._new_messages()
        return reply | ({"reason": "invalid_move"} if self._is_invalid else {})

    def _forfeit(self, side: int) -> Json:
        self._messages.append({"text": f"The game cannot go on after Player {side}'s invalid moves."})
        points = [_LOSS if each in {side, *self._losers()} else _WIN for each in self._sides]
        return {"points": points, "reason": "invalid_move"} | self._new_messages()

    def _new_messages(self) -> Json:
        messages = [
            each | {"text": _cut(each["text"], _PART_BYTES // len(self._messages))} for each in self._messages
        ]
        self._messages.clear()
        return {"messages": messages}

    def _listen(self, library: Any) -> None:
        """Note each message as it is sent, since the library's own log does not say to whom."""
        send, messages = library.State.add_observation, self._messages

        def note(state: Any, message: str, *arguments: Any, **named: Any) -> None:
            send(state, message, *arguments, **named)
            named |= zip(("observation_type", "from_id", "to_id"), arguments, strict=False)
            from_id, to_id = named.get("from_id"), named.get("to_id", library.GAME_ID)
            entry: Json = {"text": str(message)} | (
                {"from": from_id} if from_id in state.observations else {}
            )
            if to_id == library.GAME_ID or state.num_players == 1:
                messages.append(entry)
            elif messages and "to" in (last := messages[-1]) and last == entry | {"to": last["to"]}:
                last["to"] = sorted({*last["to"], to_id})
            else:
                messages.append(entry | {"to": [to_id]})

        library.State.add_observation = note

    def _watch_invalid_moves(self) -> None:
        judge = self._state.set_invalid_move

        def note(*arguments: Any, **named: Any) -> Any:
            self._is_invalid = True
            verdict = judge(*arguments, **named)
            if len(self._eliminated()) == len(self._sides):
                raise RuntimeError("nobody is left, and the library would look for ever for the next to act")
            return verdict

        self._state.set_invalid_move = note


def _started(
    library: Any, name: str, seed: int, players: int | None, settings: Json, sent: list[Json]
) -> Any:
    """The game after its reset. Without `players`, it has two if it can, and otherwise as few as it can."""
    problems = []
    for count in [players] if players else _PLAYER_COUNTS:
        sent.clear()
        # Some games draw before their reset, or from NumPy.
        random.seed(seed)
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed % 2**32)
        try:
            env = library.make(name, **settings)
        except Exception as error:
            raise _explained(name, error, "Check `settings`, or choose another game.") from error
        try:
            env.reset(num_players=count, seed=seed)
            if env.state.num_players != count:
                raise ValueError(f"it is for {env.state.num_players} players")
        except Exception as error:
            problems.append(error)
        else:
            return env
    # An error that is not about the number of players says most.
    problem = min(problems, key=lambda error: isinstance(error, AssertionError | ValueError))
    raise _explained(name, problem, "Check `players` and `settings`, or choose another game.")


def _explained(name: str, error: Exception, remedy: str) -> Unplayable:
    if isinstance(error, Unplayable):
        return Unplayable(f"{name} {error}")
    if isinstance(error, LookupError) and "nltk" in str(error):
        fetch = f"{sys.executable} -m nltk.downloader words averaged_perceptron_tagger_eng"
        return Unplayable(f"{name} needs NLTK's data, which Arena does not download. Run: {fetch}")
    if isinstance(error, ModuleNotFoundError) and not str(error.name).startswith("textarena"):
        return Unplayable(f"{name} needs the module {error.name}. Install it for {sys.executable}.")
    if isinstance(error, SyntaxError) and sys.version_info < (3, 12):
        remedy = "Set `python` to Python 3.12 or later, whose syntax it may use."
    return Unplayable(f"{name} fails in TextArena ({type(error).__name__}: {error}). {remedy}")


def _cut(text: str, most_bytes: int) -> str:
    """The text, without as much of its middle as must go for it to fit in JSON."""
    while len(json.dumps(text)) > most_bytes and len(text) > 20:
        text = f"{text[: len(text) // 3]} […] {text[-len(text) // 3 :]}"
    return text


def _refuse_model(*_: Any, **__: Any) -> NoReturn:
    raise Unplayable("is judged by a language model on the network, and would not replay. Choose another.")


def _refuse_network(event: str, _: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        raise Unplayable("uses the network, which a game may not. Choose another game.")


def load(variant: str) -> Maker:
    """`variant` is a game's ID, or MODULE:ID for a game that the module registers."""
    module, _, name = variant.rpartition(":")
    try:
        library: Any = importlib.import_module("textarena")
    except ImportError as error:
        raise Unplayable(f"{error}. Run: {sys.executable} -m pip install textarena") from error
    sys.addaudithook(_refuse_network)
    library.agents.OpenRouterAgent = _refuse_model
    with suppress(ImportError):
        vars(importlib.import_module("nltk"))["download"] = lambda *_, **__: True
    if module:
        importlib.import_module(module)
    if name not in (games := library.envs.registration.ENV_REGISTRY):
        near = " or ".join(get_close_matches(name, games)) or "TicTacToe-v0"
        raise Unplayable(f"TextArena has no game {name}. Try {near}.")
    if isinstance(entry := games[name].entry_point, str):
        try:
            importlib.import_module(entry.partition(":")[0])
        except Exception as error:
            raise _explained(name, error, "Choose another game.") from error
    return partial(TextGame, library, name)
