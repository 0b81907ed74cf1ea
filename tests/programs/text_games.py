"""A TextArena game of an organiser's own."""

import socket

import textarena


class Echo(textarena.Env):
    """The players speak in turn for two rounds, and then all win."""

    def __init__(self, port=None):
        if port:
            socket.create_connection(("127.0.0.1", port))

    def reset(self, num_players, seed=None):
        self.state = textarena.FFAMultiPlayerState(num_players, seed)
        self.state.reset(player_prompt_function=lambda **_: "Speak.")

    def step(self, action):
        state = self.state
        state.add_observation(action, textarena.ObservationType.PLAYER_ACTION, state.current_player_id)
        if state.turn == 2 * state.num_players:
            state.set_winners(range(state.num_players), "All have spoken.")
        return state.step()


textarena.register("Echo-v0", Echo, [textarena.wrappers.LLMObservationWrapper])
