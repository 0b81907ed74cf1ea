"""Weeks of bots arriving, leaving and changing version, checked against a naive reading of the rules."""

import random
from collections import Counter, defaultdict
from itertools import combinations, pairwise

import pytest
from trio.testing import wait_all_tasks_blocked

from arena.leagues.config import default_leagues
from arena.model import SIDES, Kind
from arena.service.node.node import open_node
from arena.service.play.players import Client
from arena.store.database import open_database
from tests.quick_engines import quicken
from tests.stored_accounts import stored_account

HOUR, WEEK = 3600, 7 * 24 * 3600


class Bot:
    """A connection that takes up whatever it is offered, and leaves the playing to the simulation."""

    def __init__(self, simulation, player):
        self.simulation = simulation
        self.player = player
        self.client = None
        self.waiting_since = None

    def follow(self, table, side):
        self.simulation.offered(self, table, side)

    def hand_over(self, table):
        raise AssertionError("no bot has two connections")

    replaced = hand_over


class Simulation:
    def __init__(self, node, accounts, clock, rng):
        self.node, self.clock, self.rng = node, clock, rng
        self.service = node.owned["rbc"]
        self.bots = [Bot(self, self.service.players.player(account, Kind.BOT)) for account in accounts]
        self.games = defaultdict(list)
        self.running = {}
        self.sightings = Counter()

    @property
    def now(self):
        return self.node.timekeeper.now()

    def load(self, bot):
        return sum(table.side_of(bot.player.account) is not None for table in self.running.values())

    def is_free(self, bot):
        return bot.client is not None and bot.client.ranked and self.load(bot) < bot.client.max_games

    def may_play(self, one, other):
        return self.is_due(one, other) and self.has_room(one, other) and self.has_room(other, one)

    def has_room(self, bot, opponent):
        accounts = {bot.player.account, opponent.player.account}
        held = sum(
            {each.account for each in table.scheduled.entrants} == accounts for table in self.running.values()
        )
        others = [
            each for each in self.bots if each not in (bot, opponent) and each.client and each.client.ranked
        ]
        if held < max(1, bot.client.max_games // 2) or not any(self.is_due(bot, each) for each in others):
            return True
        self.sightings["held to its share"] += 1
        return False

    def is_due(self, one, other):
        played = self.games[frozenset([one.player.entrant, other.player.entrant])]
        return len(played) < 40 or self.now >= played[-1].scheduled_at + HOUR

    def offered(self, bot, table, side):
        if table.scheduled.number not in self.running:
            self.check_pairing(
                [bot for bot in self.bots if table.side_of(bot.player.account) is not None], table
            )
            self.games[frozenset(table.scheduled.entrants)].append(table.scheduled)
            self.running[table.scheduled.number] = table

    def check_pairing(self, pair, table):
        assert all(self.is_free(bot) for bot in pair), "over capacity, absent or unranked"
        assert {bot.player.entrant for bot in pair} == set(table.scheduled.entrants), (
            "not the current versions"
        )
        assert self.may_play(*pair), "too soon, or over a share"
        played = self.games[frozenset(table.scheduled.entrants)]
        whites = Counter(match.entrants[0] for match in played)
        white, black = table.scheduled.entrants
        assert whites[white] <= whites[black], "White to the side that has had it more"
        if played and whites[white] == whites[black]:
            assert played[-1].entrants[1] == white, "White to the side that had it last"
        self.note_waiting()
        longest = min(bot.waiting_since for bot in pair)
        for bot in self.bots:
            if bot.waiting_since is not None and bot.waiting_since < longest:
                self.sightings["someone else had waited longer"] += 1
                assert not any(self.may_play(bot, other) for other in pair), "passed over a longer wait"
        for bot in pair:
            bot.waiting_since = None

    def note_waiting(self):
        for bot in self.bots:
            if not self.is_free(bot):
                bot.waiting_since = None
            elif bot.waiting_since is None:
                bot.waiting_since = self.now

    def come_or_go(self):
        bot, presence = self.rng.choice(self.bots), self.service.presence
        client, bot.client, bot.waiting_since = bot.client, None, None
        if client:
            presence.disconnect(bot.player, client)
            return
        client = Client(self.rng.random() < 0.9, self.rng.choice([1, 1, 2, 4]), bot)
        presence.announce(bot.player, client, new_version=self.rng.random() < 0.03)
        bot.client = client
        presence.connect(bot.player, client, ())

    async def end_a_game(self):
        table = self.rng.choice(list(self.running.values()))
        side = self.rng.choice(SIDES)
        del self.running[table.scheduled.number]
        if not table.referee.taken[side]:
            self.games[frozenset(table.scheduled.entrants)].remove(table.scheduled)
            self.sightings["aborted"] += 1
        table.resign(side)

    async def settle(self):
        for _ in range(2):
            await wait_all_tasks_blocked()
            await self.service.context.journal.flushed()
        self.note_waiting()
        for one, other in combinations(filter(self.is_free, self.bots), 2):
            assert not self.may_play(one, other), "an idle slot while a pairing is allowed"

    async def step(self):
        for table in self.running.values():
            for side in SIDES if table.scheduled.number % 25 else ():
                table.take(side)
                table.declare_ready(side)
        if self.running and self.rng.random() < 0.85:
            self.clock.jump(self.rng.uniform(1, 60))
            await self.settle()
            await self.end_a_game()
        else:
            self.clock.jump(self.rng.expovariate(1 / HOUR))
            await self.settle()
            if self.rng.random() < 0.5:
                self.come_or_go()
        await self.settle()


@pytest.mark.parametrize("seed", [1, 2])
async def test_two_weeks_of_a_ladder(tmp_path, mock_clock, seed):
    never = 10 * WEEK
    leagues = default_leagues(
        clock="none", stall_seconds=never, take_seconds=never, faults_to_pause=1000, settled_bound=0
    )
    with open_database(tmp_path / "arena.sqlite3") as engine:
        quicken(engine)
        accounts = [stored_account(engine, f"bot{number}") for number in range(5)]
        async with open_node(engine, leagues, mock_clock.current_time) as node:
            simulation = Simulation(node, accounts, mock_clock, random.Random(seed))
            while simulation.now < 2 * WEEK:
                await simulation.step()
    hourly = [games[39:] for games in simulation.games.values() if len(games) > 40]
    assert len(hourly) >= 10
    gaps = [
        later.scheduled_at - earlier.scheduled_at for games in hourly for earlier, later in pairwise(games)
    ]
    assert min(gaps) >= HOUR
    assert max(bot.player.version for bot in simulation.bots) > 1
    assert simulation.sightings["aborted"]
    assert simulation.sightings["held to its share"]
    assert simulation.sightings["someone else had waited longer"]
