"""Games whose rules are a program. Nothing here runs one: a state only takes its logged replies."""

from arena.games.programs.game import Description, Exec, Kaggle, PettingZoo, ProgramGame, TextArena
from arena.games.programs.state import ProgramState, Question

__all__ = [
    "Description",
    "Exec",
    "Kaggle",
    "PettingZoo",
    "ProgramGame",
    "ProgramState",
    "Question",
    "TextArena",
]
