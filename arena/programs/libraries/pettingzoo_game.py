"""Plays a PettingZoo environment: an AEC one in turns, and a Parallel one in sealed steps."""

import re
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.programs.libraries.pettingzoo_frames import Frames
    from arena.programs.libraries.pettingzoo_loading import find_module, started_env
    from arena.programs.libraries.pettingzoo_spaces import encoded, offer, read_action
    from arena.programs.libraries.serving import Maker, Unplayable
else:
    from serving import Maker, Unplayable

    try:
        import pettingzoo  # noqa: F401
    except ImportError as error:
        raise Unplayable(
            f"PettingZoo cannot be imported ({error}). In Arena's clone, run `pip install '.[pettingzoo]'`, "
            "or set `python` to a Python that has it."
        ) from error
    from pettingzoo_frames import Frames
    from pettingzoo_loading import find_module, started_env
    from pettingzoo_spaces import encoded, offer, read_action

Json = dict[str, Any]
_OPEN_DUELS = ("chess", "connect_four", "go", "rps", "tictactoe")
"""The classic games that hide nothing, and are won or lost. In the others, the points matter."""
_TITLES = {
    "leduc_holdem": "Leduc hold'em",
    "rps": "Rock paper scissors",
    "texas_holdem": "Texas hold'em",
    "texas_holdem_no_limit": "No-limit Texas hold'em",
    "tictactoe": "Tic-tac-toe",
}


def load(variant: str) -> Maker:
    return partial(Game, find_module(variant))


class Game:
    def __init__(self, module: ModuleType, seed: int, players: int | None, settings: Json) -> None:
        self._name = re.sub(r"_v\d+$", "", module.__name__.rpartition(".")[2])
        self._classic = self._name if module.__name__.startswith("pettingzoo.classic.") else ""
        self._env, first_views = started_env(module, seed, players, settings)
        self._is_parallel = first_views is not None
        self._agents = list(self._env.possible_agents)
        self._points = dict.fromkeys(self._agents, 0.0)
        self._frames = Frames(self._env, self._classic)
        self._views: dict[Any, tuple[Any, float, Json]] = {}
        """The observation, reward and info of each agent that is to act."""
        if first_views is None:
            self._find_turn()
        else:
            observations, infos = first_views
            self._views = {each: (observations[each], 0, infos.get(each, {})) for each in self._env.agents}

    def first_reply(self) -> Json:
        is_duel = self._classic in _OPEN_DUELS
        return self._reply() | {
            "title": _TITLES.get(self._classic, self._name.replace("_", " ").title()),
            "sides": list(map(str, self._agents)),
            "public": is_duel or getattr(self._env, "metadata", {}).get("perfect_information") is True,
            "rules": "bayeselo" if is_duel else "average",
        }

    def act(self, actions: dict[int, str]) -> Json:
        # The library would end the game for all, or raise, so it never sees a bad action.
        chosen, refused = {}, {}
        for side, text in actions.items():
            agent = self._agents[side]
            try:
                chosen[agent] = read_action(text, self._env.action_space(agent), self._mask(agent))
            except ValueError as error:
                refused[side] = str(error)
        if refused:
            return {"refused": refused}
        if self._is_parallel:
            self._step_together(chosen)
        else:
            self._env.step(*chosen.values())
            self._add(self._env.rewards)
            self._find_turn()
        return self._reply()

    def _step_together(self, actions: dict[Any, Any]) -> None:
        observations, rewards, terminations, truncations, infos = self._env.step(actions)
        self._add(rewards)
        self._views = {
            agent: (observations[agent], rewards.get(agent, 0), infos.get(agent, {}))
            for agent in self._env.agents
            if not (terminations.get(agent) or truncations.get(agent))
        }

    def _find_turn(self) -> None:
        """An agent that has ended takes one more step, with no action, for which nobody is asked."""
        env, self._views = self._env, {}
        while not all(env.terminations[agent] or env.truncations[agent] for agent in env.agents):
            observation, reward, terminated, truncated, info = env.last()
            if not (terminated or truncated):
                self._views = {env.agent_selection: (observation, reward, info)}
                return
            env.step(None)

    def _add(self, rewards: dict[Any, float]) -> None:
        for agent, reward in rewards.items():
            self._points[agent] += float(reward)

    def _mask(self, agent: Any) -> Any:
        observation, _, info = self._views[agent]
        holder = observation if isinstance(observation, dict) and "action_mask" in observation else info
        return holder.get("action_mask")

    def _reply(self) -> Json:
        turns = {self._agents.index(agent): self._turn(agent) for agent in self._views}
        return {"turns": turns, "points": list(self._points.values())} | self._frames.draw()

    def _turn(self, agent: Any) -> Json:
        observation, reward, info = self._views[agent]
        seen = {"agent": agent, "observation": observation, "reward": float(reward), "info": info}
        actions = offer(self._env.action_space(agent), self._mask(agent))
        if "holdem" in self._classic:
            seen["for_people"] = _poker_text(self._env, self._agents.index(agent))
        return {"observation": encoded(seen)} | actions


def _poker_text(env: Any, side: int) -> str:
    """What a player at the table sees, for a person, who can read neither the array nor a secret frame."""
    cards = env.unwrapped.env
    state = cards.get_state(side)
    table = state["raw_obs"]
    hand, board = table["hand"], table.get("public_cards") or table.get("public_card") or []
    lines = [
        f"Your cards: {_cards_text(hand)}",
        f"On the table: {_cards_text(board) or 'none'}",
        f"Bets, by side: {', '.join(map(str, table['all_chips']))}",
        "",
    ]
    for number, action in zip(state["legal_actions"], state["raw_legal_actions"], strict=True):
        lines.append(f"{number}: {getattr(action, 'name', action).lower().replace('_', ' ')}")
    return "\n".join(lines)


def _cards_text(cards: str | list[str]) -> str:
    """Leduc hold'em has one card where the others have a list."""
    signs = str.maketrans({"S": "♠", "H": "♥", "D": "♦", "C": "♣", "T": "10"})
    return " ".join(card[::-1].translate(signs) for card in ([cards] if isinstance(cards, str) else cards))
