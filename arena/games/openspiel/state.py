"""One of OpenSpiel's states, behind our protocol."""

import re
from collections import Counter
from collections.abc import Mapping

from arena.games.openspiel.loading import Rules
from arena.games.protocol import GAME_OVER, IllegalAction, Prompt
from arena.model import SIDES, Ending, Json, Side

_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class OpenSpielState:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._state = rules.game.new_initial_state()
        self.to_act = Side.FIRST
        self.ending: Ending | None = None
        self._untold: tuple[list[Json], list[Json]] = ([], [])
        self._survey()

    def prompt(self) -> Prompt:
        if self.ending or self._odds:
            return Prompt({}, ())
        rules, player = self._rules, int(self.to_act)
        observation: Json = {"action_ids": list(self._ids.values())}
        if rules.kind.provides_observation_string:
            observation["text"] = self._clean(self._state.observation_string(player))
        if rules.perfect_information:
            observation["moves"] = [*self._untold[player]]
        elif rules.kind.provides_information_state_string:
            observation["information_state"] = self._clean(self._state.information_state_string(player))
        return Prompt(observation, tuple(self._ids))

    def apply(self, action: str) -> Json:
        if self._odds or action not in self._ids:
            raise IllegalAction(f"{action[:20]!r} is not among the actions on offer")
        side = self.to_act
        self.deal(action)
        self._untold[side].clear()
        return {} if self._rules.perfect_information else self._view_after_acting(side)

    def chance(self) -> Mapping[str, float]:
        return self._odds

    def deal(self, action: str) -> None:
        number = self._ids[action]
        self._state.apply_action(number)
        if self._rules.perfect_information:
            for moves in self._untold:
                moves.append({"action": action, "id": number})
        self._survey()

    def render(self) -> str:
        return _TERMINAL_COLOURS.sub("", str(self._state))

    def _view_after_acting(self, side: Side) -> Json:
        """What a player sees once it has acted. A later view may tell only of the latest action."""
        if not self._rules.kind.provides_observation_string:
            return {"information_state": self._clean(self._state.information_state_string(int(side)))}
        text = self._clean(self._state.observation_string(int(side)))
        # In its RBC, the flag for a failed move goes to the side that plays next.
        if self._rules.is_rbc and self._state.observation_string(int(side.other)).endswith(" i"):
            text = re.sub(r" -$", " i", text)
        return {"text": text}

    def _clean(self, view: str) -> str:
        for secret, mask in self._rules.leaks:
            view = re.sub(secret, mask, view)
        return _TERMINAL_COLOURS.sub("", view)

    def _survey(self) -> None:
        state = self._state
        self._ids: dict[str, int] = {}
        self._odds: dict[str, float] = {}
        if state.is_terminal():
            first, second = state.returns()
            self.ending = Ending(GAME_OVER, None if first == second else SIDES[second > first])
        elif state.is_chance_node():
            odds = dict(state.chance_outcomes())
            self._ids = self._name(list(odds))
            self._odds = {name: odds[number] for name, number in self._ids.items()}
        else:
            self.to_act = Side(state.current_player())
            legal = state.legal_actions()
            self._ids = (
                self._name(legal) if self._rules.names_actions else {str(each): each for each in legal}
            )

    def _name(self, numbers: list[int]) -> dict[str, int]:
        player = self._state.current_player()
        names = [self._state.action_to_string(player, number) for number in numbers]
        uses = Counter(names)
        return {
            name if uses[name] == 1 else f"{name} #{number}": number
            for name, number in zip(names, numbers, strict=True)
        }
