"""An agent for any TextArena game. The file's last function, or its `textarena.Agent`, is the bot."""

import random
import re


def agent(text: str) -> str:
    """Takes the rules and all that has happened, and answers with a move that it finds there in brackets.

    Many of those are only examples, so it often loses by invalid moves. Print the text to see the game.
    """
    found = re.findall(r"\[(?!GAME|Player)[^][\n]{1,40}\]", text)
    return random.choice(found[-10:] or ["[1]"])
