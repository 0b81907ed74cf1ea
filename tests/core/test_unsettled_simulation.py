"""Hours of a hosted league with challenges, a person, mixed tournaments, stallers and a runner that fails."""

import os
import random
from collections import Counter, defaultdict

import pytest
from structlog.testing import capture_logs

from arena.hosting import messages
from arena.leagues.config import default_leagues
from arena.model import SIDES, Kind, Origin, Refusal
from arena.service.node.node import open_node
from arena.service.play.players import Client
from arena.service.scheduling.challenges import Challenges
from arena.service.tournaments.requests import NewTournament
from arena.store.database import open_database
from tests.core.test_hosted_simulation import (
    HOSTED,
    HOUR,
    MINUTE,
    REMOTE,
    STEP,
    RemoteBot,
    Runner,
    Simulation,
    names_of,
)
from tests.quick_engines import quicken
from tests.stored_accounts import stored_account

STALLERS = ("b", "c", "y")
"""They lose on time whenever they lose, and so soon get one game at a time."""


class FailingRunner(Runner):
    def cut_off(self):
        self.jobs.clear()


class UnsettledSimulation(Simulation):
    def __init__(self, node, accounts, clock, rng, cores, slots_per_core):
        super().__init__(node, accounts, clock, rng, cores)
        self.runner, self.slots_per_core = FailingRunner(), slots_per_core
        self.person = self.service.players.player(accounts["pat"], Kind.HUMAN)
        self.page = Client(False, 1, RemoteBot())
        self.returns_at, self.last_tournament_result = None, 0
        self.waited, self.longest = Counter(), defaultdict(int)

    async def open(self):
        await super().open()
        self.say(messages.Lend(dict.fromkeys(range(self.cores), self.slots_per_core)))
        self.service.presence.announce(self.person, self.page, new_version=False)
        self.service.presence.connect(self.person, self.page, ())

    def happens(self, every):
        return self.rng.random() < STEP / every

    async def disturb(self):
        if self.returns_at is None and self.happens(20 * MINUTE):
            self.sightings["a game was interrupted"] += any(job.game for job in self.runner.jobs.values())
            self.pool.disconnect(self.link)
            self.returns_at = self.now() + self.rng.choice([0, MINUTE])
        if self.returns_at is not None and self.now() >= self.returns_at:
            self.returns_at = None
            greeting = messages.Greeting(2, "lab", self.cores * self.slots_per_core, self.cores)
            self.link = self.pool.connect(self.runner, greeting, "lab")
            cores = dict.fromkeys(range(self.cores), self.slots_per_core)
            self.say(messages.Installed("3.12", {}, frozenset()), messages.Lend(cores))
        if not self.service.submissions.waiting() and self.happens(5 * MINUTE):
            self.submit("student")
            self.check_seconds["student"] = self.rng.choice([10, 10, 3 * MINUTE])
        if not (self.page.ranked or self.person.slots) and self.happens(3 * MINUTE):
            self.service.presence.set_mode(self.person, self.page, ranked=True, max_games=1)
        if self.happens(3 * MINUTE):
            self.challenge()
        if self.tournament is None and self.happens(5 * MINUTE):
            name, entrants = f"cup{self.now():.0f}", self.rng.sample(["a", "b", "c", *REMOTE], 3)
            request = NewTournament(name=name, system="round-robin", start="now", entrants=tuple(entrants))
            await self.service.tournaments.controls.schedule_tournament(self.accounts["boss"], request)
            self.tournament = self.service.tournaments.director.named(name)

    def challenge(self):
        sender = self.service.players.player(self.accounts["z"], Kind.BOT)
        try:
            if sender.free_slots:
                self.service.parts[Challenges].send(
                    sender, sender.client, [(self.rng.choice("abxy"), None)], None
                )
        except Refusal:
            self.sightings["a challenge was refused"] += 1

    def play(self):
        for number, job in self.runner.jobs.items():
            job.seconds += 0 if job.is_paused else STEP
            if job.game and not job.is_paused:
                self.say(messages.Loaded(number))
        for game in (game for game in self.games if not game.referee.ending):
            for side in SIDES:
                if game.number in self.service.players.behind(game.entrant(side)).slots:
                    game.take(side)
                    game.declare_ready(side)
            if game.referee.started and not game.is_paused:
                left = self.seconds_left.get(game, random.Random(game.number).uniform(5, 90))
                self.seconds_left[game] = left - STEP
                if left <= STEP:
                    self.end(game)
                elif game.number % 3:  # In the other games, the first side thinks until the end.
                    game.act(game.referee.clock.running[0], "pass")

    def end(self, game):
        loser = SIDES[game.number % 2]
        game.resign(loser)
        if names_of(game)[loser] in STALLERS:
            game.referee.stallers = (loser,)
        if game.scheduled.origin is Origin.TOURNAMENT:
            self.last_tournament_result = self.now()
        self.finished[game.scheduled.origin].append((self.now(), names_of(game)))

    def check_room(self):
        used = defaultdict(list)
        for job in self.runner.running:
            for core in job.order.cores:
                used[core].append(job.game or job)
        assert all(len(set(games)) == 1 for games in used.values()), "two games run on one core"
        for player in self.service.players:
            limit = REMOTE.get(player.account.name, 1)
            assert len(player.slots) <= limit or player.account.name == "z", "over a client's slots"

    def check_waits(self):
        """Notes the longest that each kind of work has waited while the runner was there."""
        if self.tournament and self.tournament.record.ended_at:
            self.tournament = None
            self.sightings["a tournament ended"] += 1
        origins = {game.scheduled.origin for game in self.games}
        is_checking = any(not job.game for job in self.runner.jobs.values())
        waits = {
            "tournament": self.tournament and Origin.TOURNAMENT not in origins,
            "check": self.service.submissions.waiting() and not is_checking,
            "person": self.page.ranked and not self.tournament,
            "result": self.tournament and self.now() - self.last_tournament_result > STEP,
            "paused": self.runner.jobs and not self.runner.running,
        }
        for kind, is_waiting in waits.items():
            self.waited[kind] = self.waited[kind] + STEP if is_waiting and self.returns_at is None else 0
            self.longest[kind] = max(self.longest[kind], self.waited[kind])


SEEDS = range(int(os.environ.get("SIMULATION_SEEDS", "1")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("cores", "slots_per_core"), [(1, 2), (2, 1), (5, 2)])
async def test_nothing_waits_for_long(tmp_path, mock_clock, cores, slots_per_core, seed):
    leagues = default_leagues(bots="both", clock="none", stall_seconds=100 * HOUR, rush_games=10_000)
    mock_clock.jump(HOUR)
    with open_database(tmp_path / "arena.sqlite3") as engine, capture_logs() as logs:
        quicken(engine)
        names = (*HOSTED, *REMOTE, "student", "boss", "pat")
        accounts = {name: stored_account(engine, name) for name in names}
        async with open_node(engine, leagues, mock_clock.current_time) as node:
            rng = random.Random(f"{seed} {cores}")
            simulation = UnsettledSimulation(node, accounts, mock_clock, rng, cores, slots_per_core)
            await simulation.open()
            while simulation.now() < 3 * HOUR:
                await simulation.disturb()
                await simulation.step()
    longest = simulation.longest
    assert [each for each in logs if each["log_level"] == "error"] == []
    # On one core, two clients' games can take turns until one ends, since neither may wait for long.
    assert longest["check"] <= (MINUTE if cores > 1 else 4 * MINUTE)
    assert longest["paused"] <= STEP, "every game was paused, and none ran"
    # A client finishes the game that it is in, which takes up to 90 seconds and may be paused meanwhile.
    assert longest["tournament"] <= 4 * MINUTE
    assert longest["result"] <= 10 * MINUTE
    assert longest["person"] <= 4 * MINUTE
    assert {name for games in simulation.finished.values() for _, each in games for name in each} >= {
        *HOSTED,
        *REMOTE,
        "pat",
    }
    assert simulation.finished[Origin.CHALLENGE]
    assert simulation.sightings["a tournament ended"]
