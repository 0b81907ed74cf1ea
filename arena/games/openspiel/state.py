"""One of OpenSpiel's states, behind our protocol."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from arena.games.openspiel.drawing import draw
from arena.games.openspiel.loading import Rules
from arena.games.protocol import GAME_OVER, IllegalActions, Prompt
from arena.model import Ending, Json, Side, sides_of

_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_NO_ACTION = 0
"""What OpenSpiel takes, in a simultaneous move, for a player who has none."""


class _State:
    """What a state has in both of the protocol's forms."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._sides = sides_of(rules.game.num_players())
        self.needs_seed = rules.needs_seed
        self._acting: Sequence[Side] = ()
        self.ending: Ending | None = None
        self._untold: list[list[Json]] = [[] for _ in self._sides]
        self._ids: dict[Side | None, dict[str, int]] = {}
        """OpenSpiel's number for each action of each acting side, or of chance."""
        self._odds: dict[str, float] = {}
        if not self.needs_seed:
            self._state = rules.game.new_initial_state()
            self._survey()

    def _prompt_for(self, side: Side) -> Prompt:
        rules, player, ids = self._rules, int(side), self._ids[side]
        observation: Json = {"action_ids": list(ids.values())}
        if rules.kind.provides_observation_string:
            observation["text"] = self._clean(self._state.observation_string(player))
        if rules.perfect_information:
            observation["moves"] = [*self._untold[player]]
        elif rules.kind.provides_information_state_string:
            observation["information_state"] = self._clean(self._state.information_state_string(player))
        pattern = rules.default_action
        default = next((name for name in ids if re.search(pattern, name)), None) if pattern else None
        return Prompt(observation, tuple(ids), default)

    def _step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        # Some of OpenSpiel's games would play an illegal action.
        if refused := {
            side: f"{action[:20]!r} is not among the actions on offer"
            for side, action in actions.items()
            if action not in self._ids.get(side, ())
        }:
            raise IllegalActions(refused)
        if self._state.is_simultaneous_node():
            self._play_together(actions)
        else:
            [(side, action)] = actions.items()
            self._play(side, action)
            self._untold[side].clear()
        is_open = self._rules.perfect_information
        return {side: {} if is_open else self._view_after_acting(side) for side in actions}

    def chance(self) -> Mapping[str, float]:
        return self._odds

    def deal(self, action: str) -> None:
        if self.needs_seed:
            self._state = self._rules.seeded_game(int(action)).new_initial_state()
            self.needs_seed = False
            self._survey()
        else:
            self._play(None, action)

    def points(self) -> Sequence[float]:
        returns = [0.0] * len(self._sides) if self.needs_seed else self._state.returns()
        return [each + 0.0 for each in returns]  # The sum turns -0.0 into 0.0.

    def render(self) -> str:
        return "" if self.needs_seed else _TERMINAL_COLOURS.sub("", str(self._state))

    def picture(self) -> Json | None:
        if (board := self._rules.board) is None:
            return None
        return draw(board, self.render(), self._ids[self._acting[0]] if self._acting else {})

    def _play(self, side: Side | None, action: str) -> None:
        number = self._ids[side][action]
        self._state.apply_action(number)
        self._move_on({"action": action, "id": number})

    def _play_together(self, actions: Mapping[Side, str]) -> None:
        numbers = [self._ids[side][actions[side]] if side in actions else _NO_ACTION for side in self._sides]
        self._state.apply_actions(numbers)
        for side in actions:
            self._untold[side].clear()
        self._move_on({"actions": [actions.get(side) for side in self._sides], "ids": numbers})

    def _move_on(self, move: Json) -> None:
        if self._rules.perfect_information:
            for moves in self._untold:
                moves.append(move)
        self._survey()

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
        self._ids, self._odds, self._acting = {}, {}, ()
        if state.is_terminal():
            self.ending = Ending(GAME_OVER, points=self.points())
            if len(self._sides) == 2 and not self._rules.by_points:
                self.ending = Ending(GAME_OVER, self.ending.winner)  # A win is 1-0, as in any such game.
        elif state.is_chance_node():
            odds = dict(state.chance_outcomes())
            self._ids[None] = self._name(state.current_player(), list(odds))
            self._odds = {name: odds[number] for name, number in self._ids[None].items()}
        else:
            sides = self._sides if state.is_simultaneous_node() else [Side(state.current_player())]
            self._ids = {side: ids for side in sides if (ids := self._actions_of(int(side)))}
            self._acting = [side for side in sides if side in self._ids]

    def _actions_of(self, player: int) -> dict[str, int]:
        legal = self._state.legal_actions(player)
        return self._name(player, legal) if self._rules.names_actions else {str(each): each for each in legal}

    def _name(self, player: int, numbers: list[int]) -> dict[str, int]:
        names = [self._state.action_to_string(player, number) for number in numbers]
        uses = Counter(names)
        return {
            name if uses[name] == 1 else f"{name} #{number}": number
            for name, number in zip(names, numbers, strict=True)
        }


class OpenSpielState(_State):
    """A game whose sides take turns, each of which may have several actions."""

    @property
    def to_act(self) -> Side:
        return self._acting[0] if self._acting else Side.FIRST

    def prompt(self) -> Prompt:
        return self._prompt_for(self.to_act) if self._acting else Prompt({}, ())

    def apply(self, action: str) -> Json:
        [result] = self._step({self.to_act: action}).values()
        return result


class OpenSpielStepState(_State):
    """A game in which each step is a turn: its sides move at once, or it has only one."""

    @property
    def acting(self) -> Sequence[Side]:
        return self._acting

    def prompt_for(self, side: Side) -> Prompt:
        return self._prompt_for(side)

    def step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        return self._step(actions)


def new_state(rules: Rules) -> OpenSpielState | OpenSpielStepState:
    takes_turns = rules.kind.dynamics == rules.kind.Dynamics.SEQUENTIAL and rules.game.num_players() > 1
    return OpenSpielState(rules) if takes_turns else OpenSpielStepState(rules)
