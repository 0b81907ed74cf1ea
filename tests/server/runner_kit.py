"""A runner that runs no code, but does on its socket what a test says."""

import hashlib
import io
import json
from contextlib import suppress

import trio

from arena.hosting.messages import PROTOCOL
from arena.store.code import add_archive, cut
from arena.web.http.bridge import in_asyncio
from tests.server.clients import Caller, PlaySocket
from tests.server.harness import eventually
from tests.stored_accounts import stored_login


async def hand_in(arena, name, league="rbc", *, accepted=False):
    """Queues a submission by an account that exists, and returns its hash."""
    submissions = arena.node.owned[league].submissions
    account = stored_login(arena.engine, name).account
    content = f"{name} {len(submissions.history(account))}".encode()
    code = hashlib.sha256(content).hexdigest()
    add_archive(arena.engine, league, code, file := io.BytesIO(content), cut(file))
    submission = submissions.add(account, code, arena.date(), name, "")
    if accepted:
        submissions.record_check(submission, passed=True, output="")
    return code


async def until(check):
    async def ask():
        return check()

    return await eventually(ask, seconds=10)


class ScriptedJob:
    def __init__(self, runner, order):
        self.runner = runner
        self.order = order
        self.bot = order["username"]
        self.told = []
        self.is_done = False

    @property
    def is_check(self):
        return self.order["shows_build"] or (self.last("start") or {}).get("game") == 0

    def last(self, kind):
        return next((message for message in reversed(self.told) if message["type"] == kind), None)

    async def next(self, kind):
        """Waits for a message of that type that this has not returned before."""
        message = await until(lambda: next((each for each in self.told if each["type"] == kind), None))
        self.told.remove(message)
        return message

    async def say(self, kind, **fields):
        self.is_done |= kind in ("done", "failed")
        await self.runner.socket.send(kind, job=self.order["job"], **fields)

    async def load(self):
        await self.say("loaded")

    async def act(self, seconds=0):
        turn = await self.next("turn")
        await self.say("thought", number=turn["number"], seconds=seconds, action=turn["actions"][0])
        await self.next("result")
        return turn


class ScriptedRunner:
    def __init__(self, arena, token, policy=None):
        """`policy` is awaited with each job and each message for it."""
        self.arena = arena
        self.socket = PlaySocket(Caller(arena, token))
        self.policy = policy
        self.jobs = []
        self.heard = []
        self.beats = True
        self.is_closed = False
        self.most_at_once = 0

    @property
    def running(self):
        return [job for job in self.jobs if not job.is_done]

    async def connect(self, cores=2, slots=1, league="rbc", name="lab", **installed):
        self.arena._sockets.append(self.socket)
        await self.socket.open(f"{self.arena.url}/api/v1/leagues/{league}/runner")
        await self.socket.send("greeting", protocol=PROTOCOL, name=name, slots=cores * slots, cores=cores)
        await self.has(**installed)
        await self.socket.send("lend", cores=dict.fromkeys(range(cores), slots))
        self.arena._nursery.start_soon(self._listen)
        self.arena._nursery.start_soon(self._beat)
        await until(lambda: self.heard)
        return self

    async def has(self, programs=(), python="3.12.0", **packages):
        await self.socket.send("installed", python=python, packages=packages, programs=programs)

    async def game(self):
        """The two jobs of the next game, the first mover's first."""
        await until(lambda: len(self.running) >= 2 and all(job.last("start") for job in self.running[-2:]))
        return sorted(self.running[-2:], key=lambda job: job.last("start")["side"] != "white")

    async def die(self):
        await self.socket.close()
        await self.arena.wait(0)

    async def _beat(self):
        with suppress(ConnectionError):
            while not self.is_closed:
                if self.beats:
                    await self.socket.send("heartbeat")
                await trio.sleep(0.05)

    async def _listen(self):
        with suppress(ConnectionError):
            while isinstance(text := (await in_asyncio(self.socket.ws.receive())).data, str):
                await self._hear(json.loads(text))
        self.is_closed = True

    async def _hear(self, message):
        if message["type"] == "run":
            self.jobs.append(ScriptedJob(self, message))
            self.most_at_once = max(self.most_at_once, len(self.running))
        if "job" not in message:
            self.heard.append(message)
            return
        [job] = [job for job in self.jobs if job.order["job"] == message["job"]]
        job.told.append(message := message.get("message", message))
        if self.policy and not job.is_done:
            await self.policy(job, message)


async def plays(job, message):
    """Acts at once. In a game, the bot whose name comes later in the alphabet crashes on loading."""
    if message["type"] == "start" and not job.is_check and job.bot > message["opponent"]["name"]:
        await job.say("done", failure="The bot crashed.")
    elif message["type"] == "start":
        await job.load()
    elif message["type"] == "turn":
        await job.say("thought", number=message["number"], seconds=0, action=message["actions"][0])
    elif message["type"] in ("end", "cancel"):
        await job.say("printed", text="Hello")
        await job.say("done", cpu_seconds=0.5)
