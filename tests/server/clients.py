"""Hand-driven clients of both protocols."""

import base64
import json
from functools import partial

import aiohttp
import chess
import requests
import trio
from reconchess import ChessJSONEncoder, GameHistoryDecoder

from arena.web.http.bridge import in_asyncio


def _new_session():
    session = requests.Session()
    session.trust_env = False  # Looking for a proxy and a .netrc costs as much as the request.
    return session


class Caller:
    """`auth` is a (name, password) pair or a token."""

    def __init__(self, arena, auth=None):
        self.arena = arena
        self.auth = auth

    @property
    def name(self):
        return self.auth[0]

    @property
    def headers(self):
        if isinstance(self.auth, tuple):
            return {
                "Authorization": "Basic " + base64.b64encode(":".join(self.auth).encode("latin-1")).decode()
            }
        return {"Authorization": f"Bearer {self.auth}"} if self.auth else {}

    async def raw(self, method, path, data=None):
        url, headers = self.arena.url + path, self.headers

        def send():
            with _new_session() as session:
                return session.request(method, url, data=data, headers=headers, timeout=30)

        return await trio.to_thread.run_sync(send, abandon_on_cancel=True)

    async def call(self, method, path, body=None, expect=200):
        """Like the stock client, this sends no Content-Type and decodes reconchess's types."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body, cls=ChessJSONEncoder)
        response = await self.raw(method, path, data)
        assert response.status_code == expect, response.text
        return response.json(cls=GameHistoryDecoder)

    async def get(self, path, expect=200):
        return await self.call("GET", path, None, expect)

    async def post(self, path, body=None, expect=200):
        return await self.call("POST", path, body, expect)

    async def status(self, kind="bot"):
        return (await self.get("/api/v1/leagues/rbc/status"))[kind]


class Browser:
    """Keeps cookies and posts forms, but runs no script."""

    def __init__(self, arena):
        self.arena = arena
        self.session = _new_session()

    async def visit(self, path, method="GET", **options):
        send = partial(self.session.request, method, self.arena.url + path, timeout=30, **options)
        return await trio.to_thread.run_sync(send)

    async def submit(self, path, fields=None, **options):
        return await self.visit(
            path, "POST", **{"data": fields, "headers": {"Origin": self.arena.url}, **options}
        )


class StockClient(Caller):
    async def connect(self, *, ranked, max_games):
        await self.get("/api/version")
        await self.post("/api/users/me/ranked", {"ranked": ranked})
        await self.invitations()
        if max_games is not None:
            await self.post("/api/users/me/max_games", {"max_games": max_games})

    async def invitations(self):
        return (await self.get("/api/invitations/"))["invitations"]

    async def accept(self, invitation):
        return StockGame(self, (await self.post(f"/api/invitations/{invitation}"))["game_id"])

    async def invite(self, opponent, color=chess.WHITE):
        invitation = {"opponent": opponent, "color": color}
        return StockGame(self, (await self.post("/api/invitations/", invitation))["game_id"])


class StockGame:
    def __init__(self, client, number):
        self.client = client
        self.number = number

    async def get(self, name, expect=200):
        """The reply, or its one field of that name."""
        reply = await self.client.get(f"/api/games/{self.number}/{name}", expect)
        return reply.get(name, reply)

    async def post(self, name, body=None, expect=200):
        return await self.client.post(f"/api/games/{self.number}/{name}", body, expect)

    async def sense(self, square=None, expect=200):
        return await self.post("sense", {"square": square}, expect)

    async def move(self, uci=None, expect=200):
        return await self.post("move", {"requested_move": uci and chess.Move.from_uci(uci)}, expect)

    async def turn(self, uci=None):
        await self.sense()
        result = await self.move(uci)
        await self.post("end_turn", {})
        return result

    async def finish(self, expect=200):
        await self.client.post(f"/api/invitations/{self.number}/finish", None, expect)

    async def outcome(self):
        """The winner's colour, and our own word for the ending."""
        reason = await self.client.get(f"/api/games/{self.number}/win_reason")
        return await self.get("winner_color"), reason["ending"]


async def stock_game(arena, *, ranked=False, ready=True):
    """White's and Black's view of a game between two new accounts."""
    clients = [await arena.stock(name, ranked=ranked, max_games=1) for name in ("ada", "bo")]
    if ranked:
        games = [await client.accept(*await client.invitations()) for client in clients]
    else:
        games = [await clients[0].invite("bo"), await clients[1].accept(*await clients[1].invitations())]
    for game in games[::-1] if ready else ():  # A person who is ready first would have to poll.
        await game.post("ready", {})
    return games if await games[0].get("color") else games[::-1]


class PlaySocket:
    def __init__(self, caller):
        self.caller = caller
        self.seen = []
        self._unread = []

    async def open(self, url):
        async def connect():
            self._session = aiohttp.ClientSession()
            try:
                self.ws = await self._session.ws_connect(url, headers=self.caller.headers)
            except aiohttp.ClientError:
                await self._session.close()
                raise

        await in_asyncio(connect())

    async def close(self):
        await in_asyncio(self.ws.close())
        await in_asyncio(self._session.close())

    async def send(self, kind, /, **fields):
        await self.send_text(json.dumps({"type": kind, **fields}))

    async def send_text(self, text):
        await in_asyncio(self.ws.send_str(text))

    async def next(self, kind, /, **fields):
        """The earliest unread message of that type with those fields."""
        while True:
            for message in self._unread:
                if message["type"] == kind and fields.items() <= message.items():
                    self._unread.remove(message)
                    return message
            await self._read()

    async def unread(self, kind):
        """The messages of that type that the server has sent by now."""
        await self.send("take", game=0)
        await self.next("error", game=0)
        return [message for message in self._unread if message["type"] == kind]

    async def close_code(self):
        try:
            while True:
                await self._read()
        except ConnectionError as closed:
            return closed.args[0].data

    async def take_up(self):
        """Takes up the next offer, and returns its number."""
        game = (await self.next("offer"))["game"]
        await self.send("take", game=game)
        await self.send("ready", game=game)
        return game

    async def join(self):
        """Takes up the next offer, and returns its `start`."""
        return await self.next("start", game=await self.take_up())

    async def act(self, game, action):
        number = (await self.next("turn", game=game))["number"]
        await self.send("act", game=game, number=number, action=action)
        return await self.next("result", game=game, number=number)

    async def _read(self):
        frame = await in_asyncio(self.ws.receive(timeout=20))
        if frame.type is not aiohttp.WSMsgType.TEXT:
            raise ConnectionError(frame)
        self.seen.append(frame.json())
        self._unread.append(self.seen[-1])


async def socket_game(arena):
    """White's socket, Black's socket and the number of a ranked game that has started."""
    sockets = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    starts = [await socket.join() for socket in sockets]
    for socket in sockets:
        await socket.unread("turn")
    await arena.wait(0)
    return *(sockets if starts[0]["side"] == "white" else sockets[::-1]), starts[0]["game"]


async def join_together(*sockets):
    """Returns each one's `start`, which a person gets only when all are ready."""
    games = [await socket.take_up() for socket in sockets]
    return [await socket.next("start", game=game) for socket, game in zip(sockets, games, strict=True)]


async def lose(loser, winner):
    """Plays the next game that both are offered, which `loser` resigns."""
    game = (await join_together(loser, winner))[0]["game"]
    await loser.send("resign", game=game)
    await loser.next("end", game=game)
    return await winner.next("end", game=game)
