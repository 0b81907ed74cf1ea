"""Games of many sides, whose bots come, go, stall, crash and ignore offers, while one keeps challenging."""

import random
from collections import Counter
from contextlib import suppress
from itertools import combinations, pairwise

import pytest
from trio.testing import wait_all_tasks_blocked

from arena.leagues.config import parse_leagues
from arena.model import Kind, Origin, Reason, Refusal
from arena.service.node.node import open_node
from arena.service.play.players import Client
from arena.service.scheduling.challenges import Challenges
from arena.store.database import open_database
from tests.games.tiny import install_tiny_games
from tests.quick_engines import quicken
from tests.stored_accounts import stored_account

STEP, HOUR, END = 20, 3600, 3 * 3600
LEAGUE = {"game": "sealed_bids", "clock": "90+0", "rush_games": 10_000}


class Bot:
    """A connection with one slot."""

    def __init__(self, service, account, *, is_deaf=False, is_ranked=True):
        self.service, self.is_deaf, self.is_ranked = service, is_deaf, is_ranked
        self.player = service.players.player(account, Kind.BOT)
        self.seats, self.stalls, self.client = [], set(), None

    def follow(self, game, side):
        if (game, side) not in self.seats:
            assert not self.playing, "over its slots"
            self.seats.append((game, side))

    @property
    def playing(self):
        return [(game, side) for game, side in self.seats if not game.referee.is_over_for(side)]

    def come_or_go(self):
        client, self.client = self.client, None if self.client else Client(self.is_ranked, 1, self)
        if client:
            self.service.presence.disconnect(self.player, client)
        else:
            self.service.presence.announce(self.player, self.client, new_version=False)
            self.service.presence.connect(self.player, self.client, ())

    def play(self, rng):
        for game, side in self.playing if self.client and not self.is_deaf else ():
            game.take(side)
            game.declare_ready(side)
            if game.referee.may_act(side) and game not in self.stalls:
                if (luck := rng.random()) < 0.01:
                    self.stalls.add(game)
                elif luck < 0.04:
                    game.resign(side, crashed=luck < 0.02)
                else:
                    game.act(side, rng.choice("0123x"))


async def simulate(node, bots, clock, rng):
    service = node.owned["bids"]

    async def settle():
        for _ in range(2):
            await wait_all_tasks_blocked()
            await service.context.journal.flushed()

    for bot in bots:
        bot.come_or_go()
    while clock.current_time() < END:
        await settle()
        for bot in bots:
            bot.play(rng)
        await settle()
        for bot in bots:
            assert len(bot.player.slots) == len(bot.playing), "a side that is out holds a slot"
            if rng.random() < (0.0005 if bot.client else 0.1) and not bot.is_deaf:
                bot.come_or_go()
        if (sender := bots[-1]).client and not sender.playing:
            with suppress(Refusal):
                service.parts[Challenges].send(sender.player, sender.client, [], None)
        clock.jump(STEP)


@pytest.mark.parametrize(("sides", "count", "deaf"), [(8, 9, 0), (8, 10, 1), (3, 7, 1)])
async def test_every_game_ends_sides_are_level_and_nobody_starves(
    tmp_path, monkeypatch, mock_clock, sides, count, deaf
):
    install_tiny_games(tmp_path, monkeypatch)
    random.seed(sides)
    leagues = parse_leagues({"leagues": {"bids": LEAGUE | {"players": sides}}})
    with open_database(tmp_path / "arena.sqlite3") as engine:
        quicken(engine)
        accounts = [stored_account(engine, f"bot{number}") for number in range(count)]
        async with open_node(engine, leagues, mock_clock.current_time) as node:
            bots = [Bot(node.owned["bids"], each, is_deaf=at < deaf) for at, each in enumerate(accounts)]
            challenger = Bot(node.owned["bids"], stored_account(engine, "challenger"), is_ranked=False)
            await simulate(node, [*bots, challenger], mock_clock, random.Random(count))
    games = {game for bot in bots for game, _ in bot.seats}
    assert all(game.referee.ending for game in games if game.scheduled.scheduled_at < END - HOUR / 4)
    played = [game for game in games if game.referee.ending and game.referee.ending.is_result]
    ranked = [game.scheduled for game in played if game.scheduled.origin is Origin.LADDER]
    assert len(played) - len(ranked) >= 10, "challenges were shut out"
    assert {why for game in played for why in game.referee.out.values()} >= {Reason.TIME, Reason.CRASH}
    sound = [bot.player.entrant for bot in bots[deaf:]]
    for entrant in sound:
        own = [game for game in ranked if entrant in game.entrants]
        counts = Counter(game.entrants.index(entrant) for game in own)
        assert len(counts) == sides
        assert max(counts.values()) - min(counts.values()) <= 3
        times = sorted([0, END, *(game.scheduled_at for game in own)])
        assert max(later - earlier for earlier, later in pairwise(times)) < HOUR / 2, "starved"
    met = Counter(pair for game in ranked for pair in combinations(sorted(game.entrants), 2))
    assert min(met[pair] for pair in combinations(sound, 2)) > max(met.values()) / 2
    ignored = [game for game, _ in bots[0].seats if deaf and game.scheduled.origin is Origin.LADDER]
    assert 60 * len(ignored) < END / 4, "one that ignores offers held the others up"
