"""One client's conversation on the play socket."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import msgspec
import structlog
from aiohttp import WSCloseCode

from arena.leagues.league import League
from arena.model import Account, Json, Refusal, Side
from arena.referee import ReplayError, Verb
from arena.referee.messages import result_message
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.notices import NoticeBoard, Notices
from arena.service.play.players import Client, Players
from arena.service.scheduling.challenges import Challenges
from arena.service.scheduling.presence import Presence
from arena.service.scheduling.status import PlayerStatus, PlayerStatuses
from arena.web.http.rate_limit import RateLimit
from arena.web.http.requests import MAX_MESSAGE_BYTES
from arena.web.http.sockets import MAX_WAITING_MESSAGES, Socket
from arena.web.play import messages
from arena.web.play.feed import GameFeed
from arena.web.play.messages import AboutGame, Act, Hello, Message

log = structlog.get_logger()

CHATTER_BURST = 1000
_CHATTER_A_SECOND = 50


def _error_message(refusal: Refusal, about: Message | None = None) -> Json:
    error: Json = {"type": "error", "code": refusal.code, "message": str(refusal)}
    if isinstance(about, AboutGame):
        error["game"] = about.game
    if isinstance(about, Act):
        error["number"] = about.number
    return error


def _weight(message: AboutGame) -> int:
    """A long action counts as many messages, toward the limit on those that may wait."""
    return 1 + len(message.action) // MAX_MESSAGE_BYTES if isinstance(message, Act) else 1


def turn_away(socket: Socket, code: int, refusal: Refusal) -> None:
    """Tell the client why, and close the socket."""
    socket.send_json(_error_message(refusal))
    socket.close(code)


class PlayParts(NamedTuple):
    """The parts of a league's service that a session needs."""

    league: League
    players: Players
    games: LiveGames
    presence: Presence
    challenges: Challenges
    statuses: PlayerStatuses
    notices: NoticeBoard


class PlaySession:
    """Speaks the play protocol on one socket. To the service it is a `Connection`."""

    def __init__(self, socket: Socket, parts: PlayParts, account: Account, hello: Hello) -> None:
        self.client = Client(hello.ranked, hello.max_games, self, hello.since)
        self._socket = socket
        self._send = socket.send_json
        self._parts = parts
        self._presence = parts.presence
        self._player = parts.players.player(account, hello.kind)
        self._feeds: dict[int, GameFeed] = {}
        self._told: dict[type, PlayerStatus | Notices] = {}
        self._commands_waiting = 0
        self._chatter = RateLimit(CHATTER_BURST, _CHATTER_A_SECOND)
        self._log = log.bind(league=self._parts.league.name, account=account.name, kind=str(hello.kind))

    async def prepare(self, hello: Hello) -> list[LiveGame]:
        """Store what the greeting changes, and find the games that it claims."""
        claimed = []
        for number in sorted(hello.games):
            with suppress(ReplayError):  # The client is told that there is no such game.
                claimed.append(await self._parts.games.find(number))
        if hello.new_version:
            await self._presence.until_locks_known()
        self._presence.announce(self._player, self.client, new_version=hello.new_version, note=hello.note)
        await self._presence.until_stored()
        return [game for game in claimed if game]

    def open(self, claimed: list[LiveGame]) -> None:
        player = self._player
        self._send(
            {
                "type": "welcome",
                "username": player.account.name,
                "league": self._parts.league.name,
                "game": self._parts.league.game_name,
                "sides": self._parts.league.game.side_names,
                "kind": player.kind,
                "version": player.version,
                "since": self.client.since,
            }
        )
        for game in claimed:
            side = self._side_at(game)
            if side is not None and game.number not in player.slots and game.referee.is_over_for(side):
                self.follow(game, side)
        self._parts.statuses.listeners[self._tell] = player
        self._parts.notices.listeners[self._tell] = player
        if (notices := self._parts.notices.of(player)) is not None:
            self._tell(notices)
        self._presence.connect(player, self.client, {game.number for game in claimed})
        self._tell(self._parts.statuses.of(player))
        self._log.info("connected", version=player.version, ranked=self.client.ranked)

    def close(self) -> None:
        for number in list(self._feeds):
            self._forget(number)
        self._log.info("disconnected")
        del self._parts.statuses.listeners[self._tell]
        del self._parts.notices.listeners[self._tell]
        self._presence.disconnect(self._player, self.client)

    def follow(self, game: LiveGame, side: Side) -> None:
        hang_up = partial(self._socket.close, WSCloseCode.INTERNAL_ERROR)
        forget = partial(self._forget, game.number)
        self._feeds[game.number] = feed = GameFeed(game, side, self._socket.send, hang_up, forget)
        feed.open()

    def hand_over(self, game: LiveGame) -> None:
        if game.number in self._feeds:
            self._forget(game.number)
            self._send({"type": "moved", "game": game.number})

    def replaced(self) -> None:
        self._send({"type": "replaced"})

    def handle(self, message: Message) -> None:
        if isinstance(message, AboutGame):
            game, side = self._seat(message.game)
            self._commands_waiting += _weight(message)
            if self._commands_waiting > MAX_WAITING_MESSAGES:
                self._socket.abort()
            else:
                game.when_stored(partial(self._command, game, side, message))
        elif not self._may_chatter():
            return
        elif isinstance(message, messages.Mode):
            self._presence.set_mode(
                self._player, self.client, ranked=message.ranked, max_games=message.max_games
            )
        elif isinstance(message, messages.Challenge):
            self._presence.admit(self._player)
            wanted = self._side_named(message.side)
            self._parts.challenges.send(self._player, self.client, message.named, wanted)
        else:
            raise Refusal("malformed", "`hello` is sent once, first. Use `mode` to change your mind.")

    def _command(self, game: LiveGame, side: Side, message: AboutGame) -> None:
        self._commands_waiting -= _weight(message)
        try:
            match message:
                case Act():
                    self._act(game, side, message)
                case messages.Take():
                    game.take(side)
                    if not game.is_shown_to(side):
                        # It gets no `start` to answer until the game has begun.
                        game.declare_ready(side)
                case messages.Away():
                    game.look_away(side)
                case messages.Ready():
                    game.declare_ready(side)
                case messages.Resign():
                    game.resign(side, crashed=message.crashed)
                case messages.Withdraw():
                    self._parts.challenges.withdraw(game, side)
                case messages.Draw():
                    game.negotiate_draw(side, Verb(f"{message.verb}_draw"))
        except Refusal as refusal:
            self.refuse(refusal, message)

    def refuse(self, refusal: Refusal, message: Message | None) -> None:
        if not self._may_chatter():
            return
        request = msgspec.json.encode(message).decode()[:200] if message else "a malformed message"
        self._presence.note_rejection(self._player, request, refusal)
        self._send(_error_message(refusal, message))

    def _may_chatter(self) -> bool:
        """Play has no limit on its rate. Everything else has, refused messages included."""
        if self._chatter.spend():
            return True
        refusal = Refusal("too_many", "Too many messages that are not play.")
        turn_away(self._socket, WSCloseCode.TRY_AGAIN_LATER, refusal)
        return False

    def _act(self, game: LiveGame, side: Side, act: Act) -> None:
        steps = game.referee.steps[side]
        if act.number < steps.count:
            if steps[act.number].action == act.action:
                self._send(result_message(game.scheduled, steps[act.number]))
            elif side not in game.referee.out:  # Or it has come too late, and the referee has acted for it.
                raise Refusal("wrong_number", f"Action {act.number} was already played, and was another.")
        elif act.number > steps.count and not game.referee.is_over_for(side):
            raise Refusal("wrong_number", f"Your next action is number {steps.count}, not {act.number}.")
        else:
            game.act(side, act.action)

    def _seat(self, number: int) -> tuple[LiveGame, Side]:
        if feed := self._feeds.get(number):
            return feed.game, feed.side
        game = self._parts.games.at_hand(number)
        if game and (side := self._side_at(game)) is not None and game.referee.is_over_for(side):
            return game, side
        raise Refusal("unknown_game", f"This connection is not playing a game {number}.")

    def _side_at(self, game: LiveGame) -> Side | None:
        side = game.side_of(self._player.account)
        return side if side is not None and game.entrant(side).kind is self._player.kind else None

    def _side_named(self, name: str | None) -> Side | None:
        names = self._parts.league.game.side_names
        if name is None:
            return None
        if name not in names:
            raise Refusal("malformed", f"`side` must be {' or '.join(names)}.")
        return Side(names.index(name))

    def _forget(self, number: int) -> None:
        feed = self._feeds.pop(number)
        feed.close()
        feed.game.when_stored(partial(feed.game.look_away, feed.side))

    def _tell(self, news: PlayerStatus | Notices) -> None:
        if news != self._told.get(type(news)):
            self._told[type(news)] = news
            self._send(news)
