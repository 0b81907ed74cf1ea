"""What an engine prints during one search."""

import re
from collections import deque

from arena_client.driver import Json

_KEPT_LINES = 2000
"""Enough to reach back past every line of the widest MultiPV."""
_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([-+]?[0-9]{1,9})\b")
_DEPTH = re.compile(r"\sdepth\s+([0-9]{1,9})\b")
_REPLY = re.compile(r"\sponder\s+([a-h][1-8][a-h][1-8][qrbn]?)\b")
_LESSER_LINE = re.compile(r"\smultipv\s+(?!1\b)")


class SearchOutput:
    def __init__(self, *, follows_stop: bool = False) -> None:
        """An engine may answer each `stop` with a best move, which must not pass for this search's."""
        self.preamble = ("isready",) if follows_stop else ()
        """To send before the search's commands. Nothing counts until it is answered."""
        self._has_begun = not follows_stop
        self.move: str | None = None
        """The best move, once the search is over."""
        self.expected_reply: str | None = None
        self._scored: deque[str] = deque(maxlen=_KEPT_LINES)

    def read(self, line: str) -> None:
        if not self._has_begun:
            self._has_begun = line == "readyok"
        elif line.startswith("info"):
            if "score" in line:
                self._scored.append(line)
        elif (words := line.split())[:1] == ["bestmove"]:
            self.move = "".join(words[1:2]).lower()
            self.expected_reply = reply[1] if (reply := _REPLY.search(line)) else None

    def evaluation(self) -> Json | None:
        """The last score, as `cp` or `mate` from the engine's own point of view, and its `depth`."""
        line = self._last_scored_line()
        if (score := _SCORE.search(line)) is None:
            return None
        depth = _DEPTH.search(line)
        return {score[1]: int(score[2]), "depth": int(depth[1]) if depth else 0}

    def _last_scored_line(self) -> str:
        """That of the best move. An exact score is preferred to a bound, which an unfinished search gave."""
        bound = ""
        for line in reversed(self._scored):
            if not (line.startswith("info string") or _LESSER_LINE.search(line)):
                if "bound" not in line:
                    return line
                bound = bound or line
        return bound
