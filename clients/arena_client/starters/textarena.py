"""An agent for any TextArena game. The file's last function, or its `textarena.Agent`, is the bot."""

import random
import re


def agent(text: str) -> str:
    """Takes the rules and all that has happened, and answers with a move that it finds there in brackets.

    Where the game lists no moves, those are only examples and may be invalid. Print the text to see the game.
    """
    moves: list[str] = []
    for line in text.splitlines():
        found = re.findall(r"\[(?!GAME|Player)[^][]{1,40}\]", line)
        if found and re.search(r"(available|legal|valid) (moves|actions)\b.*:", line, re.IGNORECASE):
            moves = found
        elif not line.startswith("[Player"):
            moves += found
    return random.choice(moves or ["[1]"])
