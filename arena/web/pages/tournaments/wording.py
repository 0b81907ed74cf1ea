"""The words and numbers of tournaments' pages."""

from typing import NamedTuple

from arena.service.tournaments.estimate import roughly
from arena.web.http.rendering import templates


class SystemWords(NamedTuple):
    title: str
    play: str
    order: str


SYSTEM_WORDS = {
    "round-robin": SystemWords(
        "Round robin",
        "Everyone plays everyone.",
        "Places go by points, then by the games between those tied, Sonneborn-Berger and wins.",
    ),
    "swiss": SystemWords(
        "Swiss",
        "In each round, entrants with like scores meet, and no two meet twice.",
        "Places go by points, then by Buchholz and Sonneborn-Berger.",
    ),
    "knockout": SystemWords(
        "Knockout",
        "The winner of each pairing goes on. A tie plays up to 10 more games, and then the higher seed wins.",
        "Places go by the round reached.",
    ),
    "gauntlet": SystemWords(
        "Gauntlet", "The first entrant plays each of the others.", "Places go by points."
    ),
    "adaptive": SystemWords(
        "Adaptive",
        "Everyone gets enough games for a fair place, and the rest go where the result is most in doubt.",
        "Places go by Elo, less what an entrant's forfeits cost it.",
    ),
    "equal": SystemWords(
        "Equal games",
        "Everyone plays as many games, against all the others or against opponents drawn by lot.",
        "Places go by Elo, less what an entrant's forfeits cost it.",
    ),
}

TIEBREAK_TITLES = {"direct_encounter": "Direct", "buchholz": "Buchholz", "sonneborn_berger": "S-B"}


def points(score: float) -> str:
    whole, part = divmod(score, 1)
    return f"{whole:,.0f}{'½' if part else ''}" if whole or not part else "½"


templates.filters |= {"points": points, "roughly": roughly}
templates.globals |= {"system_words": SYSTEM_WORDS, "tiebreak_titles": TIEBREAK_TITLES}
