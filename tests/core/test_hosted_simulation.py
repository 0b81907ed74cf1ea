"""Hours of a league with hosted bots, remote bots, checks and tournaments, one of whose bots hangs."""

import hashlib
import io
import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from trio.testing import wait_all_tasks_blocked

from arena.hosting import messages
from arena.leagues.config import default_leagues
from arena.model import SIDES, Kind, Origin
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.node.node import open_node
from arena.service.play.players import Client
from arena.service.tournaments.requests import NewTournament
from arena.store.code import add_archive, cut
from arena.store.database import open_database
from tests.quick_engines import quicken
from tests.stored_accounts import stored_account

STEP, MINUTE, HOUR = 5, 60, 3600
HOSTED, REMOTE = ("a", "b", "c", "hangs"), {"x": 1, "y": 1, "z": 4}


class Job:
    def __init__(self, order):
        self.order = order
        self.game = None
        self.is_paused = False
        self.seconds = 0


class Runner:
    """A runner's link. Its bots load at once, and the simulation ends their games."""

    def __init__(self):
        self.jobs = {}

    def send(self, message):
        if isinstance(message, messages.Run):
            self.jobs[message.job] = Job(message)
        elif isinstance(message, messages.Pause | messages.Resume):
            self.jobs[message.job].is_paused = isinstance(message, messages.Pause)
        assert not isinstance(message, messages.Cancel), "called off to make room"

    def follow(self, job, game, side):
        self.jobs[job].game = game
        return lambda: None

    @property
    def running(self):
        return [job for job in self.jobs.values() if not job.is_paused]


class RemoteBot:
    def follow(self, game, side):
        pass


class Simulation:
    def __init__(self, node, accounts, clock, rng, cores):
        self.service, self.accounts, self.clock, self.rng = node.owned["rbc"], accounts, clock, rng
        self.engine, self.now, self.cores = node.engine, node.timekeeper.now, cores
        self.pool, self.runner = self.service.parts[RunnerPool], Runner()
        self.seconds_left, self.check_seconds, self.submitted_at = {}, {}, {}
        self.finished = defaultdict(list)
        self.core_seconds, self.sightings = Counter(), Counter()
        self.tournament = self.tournament_waits_since = None

    async def open(self):
        for name in HOSTED:
            self.service.submissions.record_check(self.submit(name), passed=True, output="")
        self.link = self.pool.connect(self.runner, messages.Greeting(2, "lab", self.cores, self.cores), "lab")
        self.say(
            messages.Installed("3.12", {}, frozenset()), messages.Lend(dict.fromkeys(range(self.cores), 1))
        )
        for name, slots in REMOTE.items():
            player, client = (
                self.service.players.player(self.accounts[name], Kind.BOT),
                Client(True, slots, RemoteBot()),
            )
            self.service.presence.announce(player, client, new_version=False)
            self.service.presence.connect(player, client, ())
        await self.settle()

    def say(self, *news):
        for message in news:
            self.pool.hear(self.link, message)

    def submit(self, name):
        content = self.rng.randbytes(8)
        code, file = hashlib.sha256(content).hexdigest(), io.BytesIO(content)
        add_archive(self.engine, self.service.league.name, code, file, cut(file))
        return self.service.submissions.add(self.accounts[name], code, self.now(), name, "")

    @property
    def games(self):
        return list(self.service.games.running.values())

    async def settle(self):
        for _ in range(3):
            await wait_all_tasks_blocked()
            await self.service.context.journal.flushed()

    async def step(self):
        self.clock.jump(STEP)
        self.say(messages.Heartbeat())
        await self.settle()
        self.play()
        await self.settle()
        for number, job in list(self.runner.jobs.items()):
            if job.game.referee.ending if job.game else job.seconds >= self.check_seconds[job.order.username]:
                del self.runner.jobs[number]
                self.say(messages.Done(number, "" if job.game else "The build failed."))
        await self.settle()
        self.check_room()
        self.check_waits()

    def play(self):
        for number, job in self.runner.jobs.items():
            if not job.is_paused:
                job.seconds += STEP
                self.core_seconds[job.order.username] += STEP if job.game else 0
                self.say(messages.Loaded(number)) if job.game and job.seconds == STEP else None
        paused = {job.game for job in self.runner.jobs.values() if job.is_paused}
        self.sightings["a game was paused"] += bool(paused - {None})
        self.sightings["a check was paused"] += None in paused
        # A client whose turn it is thinks on in a paused game.
        held = {game for game in paused - {None} if game.is_paused or not game.referee.started}
        for game in set(self.games) - held:
            names = names_of(game)
            if game not in self.seconds_left:
                lasts = 15 * MINUTE if names[0] == "hangs" else random.Random(game.number).uniform(5, 50)
                self.seconds_left[game] = lasts
                for side in (side for side in SIDES if not game.scheduled.code[side]):
                    game.take(side)
                    game.declare_ready(side)
            self.seconds_left[game] -= STEP
            if self.seconds_left[game] <= 0 and game.referee.started:
                game.resign(SIDES[game.number % 2])
                self.finished[game.scheduled.origin].append((self.now(), names))

    def check_room(self):
        used = Counter(core for job in self.runner.running for core in job.order.cores)
        assert max(used.values(), default=0) <= 1, "two bots run on one core"
        held = {name: [names_of(game) for game in self.games if name in names_of(game)] for name in REMOTE}
        assert all(len(held[name]) <= slots for name, slots in REMOTE.items()), "over a client's slots"
        ranked = [game for game in self.games if game.scheduled.origin is Origin.LADDER]
        against_z = Counter(name for game in ranked if "z" in names_of(game) for name in names_of(game))
        assert all(games <= 2 for name, games in against_z.items() if name != "z"), "over a share"
        if self.tournament is None:
            is_any_paused = len(self.runner.running) < len(self.runner.jobs)
            assert is_any_paused or self.cores - len(used) < 2, "idle cores while hosted bots could play"
            free = [name for name, slots in REMOTE.items() if len(held[name]) < slots]
            # One of them may be keeping a slot for a game that waits for cores.
            assert len(list(combinations(free, 2))) <= 1, "idle slots while remote bots could play"

    def check_waits(self):
        checks = [job.order.username for job in self.runner.jobs.values() if not job.game]
        for name in checks:
            self.sightings["a check began"] += self.submitted_at.pop(name, None) is not None
        assert all(self.now() - at <= MINUTE for at in self.submitted_at.values()), "a check waited"
        if self.tournament is None:
            return
        if self.tournament.record.ended_at:
            self.tournament = self.tournament_waits_since = None
            self.sightings["a tournament ended"] += 1
        elif any(game.scheduled.origin is Origin.TOURNAMENT for game in self.games):
            self.tournament_waits_since = self.now()
        else:
            assert self.now() - self.tournament_waits_since <= MINUTE, "a tournament waited"

    async def disturb(self):
        """Now and then a student submits, or an admin holds a tournament."""
        if not self.service.submissions.waiting() and self.rng.random() < STEP / (4 * MINUTE):
            self.submit("student")
            self.submitted_at["student"] = self.now()
            self.check_seconds["student"] = self.rng.choice([10, 10, 3 * MINUTE])
        if self.tournament is None and self.rng.random() < STEP / (15 * MINUTE):
            name = f"cup{self.now():.0f}"
            request = NewTournament(name=name, system="round-robin", start="now", entrants=("a", "b", "c"))
            await self.service.tournaments.controls.schedule_tournament(self.accounts["boss"], request)
            self.tournament = self.service.tournaments.director.named(name)
            self.tournament_waits_since = self.now()


def names_of(game):
    return [entrant.account.name for entrant in game.scheduled.entrants]


@pytest.mark.parametrize(("cores", "seed"), [(2, 1), (3, 2), (6, 3)])
async def test_two_hours_of_a_league(tmp_path, mock_clock, cores, seed):
    never = 100 * HOUR
    leagues = default_leagues(bots="both", clock="none", stall_seconds=never, rush_games=10_000)
    mock_clock.jump(HOUR)
    with open_database(tmp_path / "arena.sqlite3") as engine:
        quicken(engine)
        accounts = {name: stored_account(engine, name) for name in (*HOSTED, *REMOTE, "student", "boss")}
        async with open_node(engine, leagues, mock_clock.current_time) as node:
            simulation = Simulation(node, accounts, mock_clock, random.Random(seed), cores)
            await simulation.open()
            while simulation.now() < 3 * HOUR:
                await simulation.disturb()
                await simulation.step()
    ranked = simulation.finished[Origin.LADDER]
    for hour in (1, 2):
        played = {name for at, names in ranked if at // HOUR == hour for name in names}
        assert played >= {*HOSTED, *REMOTE} - {"hangs"}, "someone starved"
    assert any("hangs" in names for _, names in ranked)
    assert any(set(names) & set(HOSTED) and set(names) & set(REMOTE) for _, names in ranked)
    assert max(simulation.core_seconds.values()) <= simulation.core_seconds.total() / 2, "over a share"
    assert simulation.sightings["a check began"]
    assert simulation.sightings["a tournament ended"]
    assert simulation.sightings["a game was paused"]
