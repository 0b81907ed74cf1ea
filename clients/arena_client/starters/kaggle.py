"""A bot for any of Kaggle's games, which also runs on Kaggle. The file's last function is the bot."""

import random


def agent(observation, configuration):  # type: ignore[no-untyped-def]
    """Returns an action, or None for the game's default. Print the observation to see what it holds."""
    if "inarow" in configuration:  # ConnectX
        return random.choice([x for x in range(configuration.columns) if observation.board[x] == 0])
    if "geese" in observation:  # Hungry Geese, in which to turn back is fatal
        return random.choice(["NORTH", "EAST"])
    if "signs" in configuration:  # Rock, Paper, Scissors
        return random.randrange(configuration.signs)
    if "banditCount" in configuration:  # Multi-armed Bandit
        return random.randrange(configuration.banditCount)
    return None
