"""A PettingZoo game of our own, whose agents leave one by one. A test chooses its spaces and frames."""

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

SPACES = {
    "masked": spaces.Discrete(4, start=-1),
    "mixed": spaces.Dict(
        push=spaces.Box(1, 2, (2,)),
        keys=spaces.Tuple((spaces.MultiDiscrete([2, 3]), spaces.MultiBinary(2))),
    ),
    "graph": spaces.Graph(spaces.Discrete(2), None),
}
OBSERVATION = {
    "small": np.arange(6, dtype=np.float32).reshape(2, 3).T / 3,
    "board": np.eye(19, dtype=np.int8)[::-1],
    "large": np.arange(-300, 300, dtype=np.int16).reshape(2, 300),
    "odd": (np.uint8(3), np.array(4), np.array([np.inf, 1]), np.zeros((0, 2), bool), "words"),
}


class Dwindling(ParallelEnv):
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, num_players=3, space="masked", shade=0, render_mode=None):
        self.possible_agents = [f"seat_{number}" for number in range(num_players)]
        self.space, self.shade, self.render_mode = SPACES[space], shade, render_mode

    def action_space(self, agent):
        return self.space

    def reset(self, seed=None, options=None):
        np.random.seed(seed)  # It takes only 32 bits.
        self.agents = self.possible_agents[:]
        return dict.fromkeys(self.agents, OBSERVATION), self.infos()

    def infos(self):
        info = {"action_mask": np.array([1, 0, 0, 1], np.int8)} if self.space is SPACES["masked"] else {}
        return dict.fromkeys(self.agents, info | {"engine": object()})

    def step(self, actions):
        assert list(actions) == self.agents
        assert all(map(self.space.contains, actions.values()))
        rewards = {
            agent: np.random.rand() + spaces.flatten(self.space, actions[agent])[0] for agent in actions
        }
        infos, leaver = self.infos(), self.agents.pop(0)
        ended = {agent: agent == leaver for agent in actions}
        return dict.fromkeys(actions, OBSERVATION), rewards, ended, dict.fromkeys(actions, False), infos

    def render(self):
        return np.full((300, 600, 3), self.shade, np.uint8)


def env(in_turns=False, **arguments):
    return parallel_to_aec(Dwindling(**arguments)) if in_turns else Dwindling(**arguments)
