"""The words of results files, for `bayeselo`, `arena standings` and `arena import` alike.

All are written as `key` leaves them.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from bayeselo.errors import UnreadableInput

GAME_FIELDS = (
    *("player1", "player2", "result", "winner", "loser", "score", "score1", "score2"),
    *("won1", "won2", "tie", "count", "practice", "ending", "unplayed"),
)
"""The fields that say who played, and what counts."""
FIELDS = (
    *(*GAME_FIELDS, "played_at", "time", "faction1", "faction2", "category", "tournament"),
    *("game", "genre", "official", "bot1", "bot2", "replay"),
)
OTHER_FIELD_NAMES = {"white": "player1", "black": "player2", "date": "played_at"}

# A field's headings besides its own name, which comes first. An earlier string is preferred to a later one.
HEADINGS = {
    "result": ("outcome results matchresult gameresult ftr fulltimeresult res ergebnis resultat resultado",),
    "winner": (
        "winnername winningplayer winningteam winnerteam wonby whowon victor wteam sieger gewinner ganador",
        "winnerid wteamid preferred preference vote",
    ),
    "loser": (
        "losername losingplayer losingteam loserteam lostby lteam verlierer perdedor",
        "loserid lteamid",
    ),
    "score": ("finalscore scores scoreline ft fulltime",),
    "tie": ("draw drawn tied isdraw istie wasdraw wasitadraw wasitatie stalemate remis winnertie",),
    "played_at": (
        "date datetime dateplayed playedon matchdate gamedate utcdate datum fecha",
        "played timestamp tstamp when eventdate tourneydate startdate startedat starttime dateandtime",
        "enddate endedat endtime finishedat completedat createdat created",
        "day time",
    ),
    "time": ("utctime timeplayed starttime kickoff kickofftime",),
}
WHO_WAS_WHITE = frozenset(
    [whose + colour for whose in ("", "player", "player1", "my") for colour in ("colour", "color")]
) | {"white", "black", "whiteplayer", "playedas", "side", "pieces", "farbe"}
"""Beside such a column, 1-0 may mean that White won, whichever player that was."""
HINTS = {
    "winner": {"winner", "winners", "winning", "won", "win", "victor", "loser", "losing", "lost", "shootout"},
    "result": {"result", "outcome", "verdict"},
    "tie": {"draw", "drawn", "tie", "tied"},
}
"""Words that suggest a field, in a heading that is not otherwise known."""
MEASURES = {
    *("odds", "probability", "prob", "chance", "expected", "predicted", "rate", "ratio", "pct", "percent"),
    *("percentage", "streak", "rating", "elo", "rank", "seed", "age", "size", "time", "margin", "offers"),
}
"""Words by which such a heading, as "win probability" or "draw size", is seen to hold something else."""
PERHAPS_COUNTS = frozenset(
    ["count", "n", "counts", "freq", "frequency", "size", "times", "weight", "games", "votes"]
)
"""R and pandas give such names to counts, but they may as well number the rows."""

# A side's heading is one of a pair of marks, alone or with a noun: "Home", "Home team", "model_a".
COLOURS = (("white", "black"), ("weiss", "schwarz"))
NUMBERS = (("1", "2"), ("a", "b"), ("one", "two"), ("first", "second"), ("1st", "2nd"))
VENUES = (("home", "away"), ("home", "visitor"), ("home", "visiting"), ("host", "guest"), ("heim", "gast"))
MARKS = (
    *(*COLOURS, *NUMBERS, *VENUES, ("left", "right"), ("red", "blue"), ("challenger", "defender")),
    *(("challenger", "challenged"), ("challenger", "opponent")),
    *((one, "opponent") for one in ("player", "team", "name")),
)
NOUNS = (
    *("", "player", "team", "model", "side", "name", "p", "bot", "engine", "agent", "fighter", "user"),
    *("competitor", "contestant", "participant", "opponent", "entrant", "item", "option", "system"),
    *("candidate", "spieler", "joueur", "jugador"),
)
SCORE_NOUNS = ("score", "goals", "tore")
POINT_NOUNS = ("points", "pts")
"""These may be a game's score or a ladder's points."""
VENUE_SCORES = (("fthg", "ftag"), ("hg", "ag"))
WINNERS_SCORES = (("winnerscore", "loserscore"), ("wscore", "lscore"), ("winningscore", "losingscore"))

# In a file with a place for each player.
SEAT_FIELDS = ("player", "place", "points", "bot", "faction")
RANKING_FIELDS = (
    *("count", "practice", "ending", "unplayed", "played_at", "time", "category", "tournament"),
    *("game", "genre", "official", "replay"),
)
"""The fields of a whole game."""
RANKED_NOUNS = (
    *("player", "team", "model", "name", "bot", "engine", "agent", "user", "competitor", "contestant"),
    *("participant", "entrant", "driver", "rider", "athlete", "horse", "spieler", "joueur", "jugador"),
)
PLACE_NOUNS = (
    *("place", "placing", "placement", "finish", "finalplace", "finalrank", "finalposition", "platz"),
    *("finishposition", "finishingposition", "finishplace", "finishorder", "platzierung", "puesto"),
)
PERHAPS_PLACE_NOUNS = ("rank", "ranking", "position", "pos", "rang")
GAME_IDS = ("gameid", "matchid raceid episodeid playid heatid")
GAME_NOUNS = (
    *("game", "match", "race", "heat", "episode", "round", "table", "board", "group", "lobby", "pod"),
    *("session", "event", "contest", "week", "season", "year", "spiel", "runde", "partie"),
)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
DID_NOT_FINISH = frozenset(
    ["dnf", "didnotfinish", "dq", "dsq", "disq", "disqualified", "ret", "retired", "nc", "out", "eliminated"]
)
DID_NOT_START = frozenset(["dns", "didnotstart", "dnp", "didnotplay", "absent"])

DRAWS = frozenset(["draw", "drawn", "tie", "tied", "remis", "unentschieden", "empate", "stalemate"]) | {
    "tiebothbad",
    "tievote",
    "bothbad",
    "bothbadvote",
    "bothgood",
}
"""In a cell that names the winner."""
SHORT_DRAWS = frozenset(["d", "t", "x"])
WINS = frozenset(["w", "win", "won", "victory"])
LOSSES = frozenset(["l", "loss", "lose", "lost", "defeat"])
NOTHING = frozenset(["", "na", "nan", "null", "none"])
YES = frozenset(["yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔"])
NO = frozenset(["", "no", "n", "false", "f", "0", "0.0", "-"])
RATED_ENDINGS = frozenset(["played", "abandon"])
UNRATED_ENDINGS = frozenset(["void", "nocontest", "disputed"])


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """The text without letter case, character width, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def words_in(text: str) -> list[str]:
    """The words of a heading or a remark, in lower case: "P1SetWinner" has "p", "set" and "winner"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def side_headings(mark: str) -> list[str]:
    """The ways to head the side that has this mark, in the same order for every mark."""
    return [form for noun in NOUNS for form in (noun + mark, mark + noun)]


def chosen_columns(options: Iterable[str]) -> dict[str, str]:
    """The headings by field that `--column FIELD=HEADING` options give. Raises `UnreadableInput`."""
    chosen: dict[str, str] = {}
    for option in options:
        field, equals, heading = (part.strip() for part in option.partition("="))
        if not equals:
            raise UnreadableInput(f"write --column FIELD=HEADING, not {option!r}")
        if chosen.setdefault(field, heading) != heading:
            raise UnreadableInput(f"--column gives {field!r} two headings")
    return chosen
