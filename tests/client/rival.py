"""An opponent that a test moves by hand, over the play socket."""

import asyncio

import aiohttp

from arena_client import credentials


class Rival:
    def __init__(self, url, name, password, league="rbc", **hello):
        self.name = name
        self._runner = asyncio.Runner()
        self._unread = []
        self._runner.run(
            self._open(
                f"{url}/api/v1/leagues/{league}/play", credentials.from_password(name, password).header
            )
        )
        self.send("hello", **{"max_games": 8, **hello})
        self.expect("welcome")

    async def _open(self, url, authorization):
        self._http = aiohttp.ClientSession(headers={"Authorization": authorization})
        self._socket = await self._http.ws_connect(url)

    def close(self):
        self._runner.run(self._socket.close())
        self._runner.run(self._http.close())
        self._runner.close()

    def send(self, message_type, **fields):
        self._runner.run(self._socket.send_json({"type": message_type, **fields}))

    def expect(self, *types, game=None):
        while True:
            for message in self._unread:
                assert message["type"] != "error", message
                if message["type"] in types and game in (None, message.get("game")):
                    self._unread.remove(message)
                    return message
            self._unread.append(self._runner.run(self._socket.receive_json(timeout=60)))

    def challenge(self, name, side="black"):
        self.send("challenge", opponent=name, side=side)
        game = self.expect("start")["game"]
        self.send("ready", game=game)
        return game

    def accept(self):
        """Takes the next offer, and returns its `start`."""
        game = self.expect("offer")["game"]
        self.send("take", game=game)
        start = self.expect("start", game=game)
        self.send("ready", game=game)
        return start

    def act(self, game, action):
        self.send("act", game=game, number=self.expect("turn", game=game)["number"], action=action)

    def wait_for_turn(self, game):
        self._unread.insert(0, self.expect("turn", game=game))

    def play_out(self, game):
        """Passes until the game is over, and returns its `end`."""
        while (message := self.expect("turn", "end", game=game))["type"] == "turn":
            self.send("act", game=game, number=message["number"], action="pass")
        return message

    def resign(self, game):
        self.send("resign", game=game)
        return self.expect("end", game=game)
