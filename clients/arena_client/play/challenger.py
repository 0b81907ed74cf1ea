"""A connected bot that asks for a series of unranked games against the same opponents, and then leaves."""

from statistics import fmean

from arena_client import wording
from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.play.connected_bot import ConnectedBot
from arena_client.play.connection import Connection
from arena_client.play.options import Options
from arena_client.play.printer import Printer
from arena_client.processes.pool import Pool


class Challenger(ConnectedBot):
    """Sends the next challenge whenever the last has been answered and it has room for a game."""

    _linger_seconds = 0.0  # It gets no offers, and no rating.

    def __init__(self, connection: Connection, pool: Pool, printer: Printer, options: Options) -> None:
        super().__init__(connection, pool, printer, options)
        self._sides: list[str] = []
        self._sides_played: dict[int, str] = {}
        self._scores: list[float | None] = []
        self._points: list[float] = []
        self._is_asking = False
        self._refusal: str | None = None

    async def run(self) -> None:
        await super().run()
        if self._scores:
            self._printer.note(self._summary())
        if self._refusal is not None:
            raise ClientError(self._refusal)

    def _summary(self) -> str:
        scores = [score for score in self._scores if score is not None]
        void = f", {self._scores.count(None)} with no result" if None in self._scores else ""
        if not (opponents := self._options.opponents):
            mean = f", with {wording.points(fmean(self._points))} on average" if self._points else ""
            return f"Played {wording.games(len(scores))}{mean}{void}."
        detail = wording.tally(scores) if len(self._sides) == 2 else f"{scores.count(1)} won outright"
        total = f"{round(sum(scores), 2):g} out of {len(scores)}"
        return f"Against {', '.join(opponents)}: {total} ({detail}{void})."

    def hello(self) -> Json:
        return {**super().hello(), "max_games": 0}  # So a running `connect` keeps its place.

    def receive(self, message: Json, text: str) -> None:
        match message["type"]:
            case "status":
                return
            case "error" if message["code"] == "challenge_refused":
                self._refusal = message["message"]
                self._leave_if_idle()
                return
            case "welcome":
                self._sides = message["sides"]
                self._is_asking = False  # An unanswered challenge went down with the last connection.
            case "start" if message["game"] not in self._sides_played:
                self._sides_played[message["game"]] = message["side"]
                self._is_asking = False
            case "end" if message["game"] in self._open_games:
                self._scores.append(message["score"])
                if (points := message.get("points")) and (side := self._sides_played.get(message["game"])):
                    self._points.append(points[self._sides.index(side)])
        super().receive(message, text)
        if self._leaving:
            self._leave_if_idle()
        elif self._sides and not self._is_asking and len(self._open_games) < self._options.max_games:
            self._is_asking = True
            side = min(self._sides, key=list(self._sides_played.values()).count)
            names = self._options.opponents
            whom = {"opponent": names[0]} if len(names) == 1 else {"opponents": names}
            self._connection.send({"type": "challenge", **whom, "side": side})

    @property
    def _leaving(self) -> bool:
        is_done = len(self._sides_played) >= self._options.challenges or self._refusal is not None
        return is_done or super()._leaving
