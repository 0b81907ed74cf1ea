"""Games written to a database as the server writes them, and what they take up there."""

import random

from sqlalchemy import text

from arena.games import Record
from arena.matchmaking import Conduct
from arena.model import SIDES, Entrant, Kind, Origin, ScheduledGame
from arena.referee import Referee
from arena.store.batch import Batch, BotRecord
from arena.store.database import is_shared
from arena.store.leagues import save_leagues
from tests.stored_accounts import stored_account


def started(league):
    referee = Referee(league.game, league.timing)
    for command in (referee.take, referee.declare_ready):
        for side in SIDES:
            command(side, 0)
    return referee


def played(league, actions, dice):
    """As by the stock client, whose log is the longest. Thinking times are random, and so pack badly."""
    referee, now = started(league), 0
    for action in actions(referee):
        side = referee.state.to_act
        referee.run_clock(now)
        referee.act(side, action, now := now + dice.uniform(0, 4), hold=True)
        if not referee.may_act(side):
            referee.run_clock(now)
            referee.press(side, now := now + dice.uniform(0, 0.1))
    return referee


def random_game(league, dice):
    def actions(referee):
        while referee.ending is None:
            yield dice.choice(referee.prompt(referee.state.to_act).actions)

    return played(league, actions, dice)


def resigned(referee, side=SIDES[0]):
    referee.resign(side, 0)
    return referee


def add_bots(engine, league, count=4):
    save_leagues(engine, [league])
    accounts, batch = [stored_account(engine, f"bot{number}") for number in range(count)], Batch()
    for account in accounts:
        batch.save_bot(league.name, BotRecord(account, 1, False, 1, Conduct()))
    with engine.begin() as connection:
        batch.execute(connection)
    return [Entrant(account, Kind.BOT, 1) for account in accounts]


def store(engine, league, bots, referees, first=1):
    """One that has no ending is stored as running."""
    batch = Batch()
    for number, referee in enumerate(referees, first):
        at = 1.7e9 + number
        match = ScheduledGame(
            league.name, number, Origin.LADDER, at, tuple(random.Random(number).sample(bots, 2))
        )
        batch.add_game(match, league.game_name, league.terms.as_json())
        if referee.ending:
            batch.end_game(match, referee.ending, at)
            batch.pack_log(match, referee.log)
        else:
            for index, event in enumerate(referee.log):
                batch.add_event(match, index, event)
    with engine.begin() as connection:
        batch.execute(connection)


def bytes_used(engine):
    """Whole pages, with indexes, free space and dead rows."""
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    if is_shared(engine):
        query = "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables"
    with engine.connect() as connection:
        return connection.scalar(text(query))


def bytes_a_game(engine, league, referees, copies):
    """On average, and the same for their reconchess JSON."""
    bots = add_bots(engine, league)
    before = bytes_used(engine)
    for copy in range(copies):
        store(engine, league, bots, referees, 1 + copy * len(referees))
    match = ScheduledGame(league.name, 1, Origin.LADDER, 0, tuple(bots[:2]))
    files = [league.game.write_file(Record(match, "", each.actions, each.ending)) for each in referees]
    return (bytes_used(engine) - before) / copies / len(referees), sum(map(len, files)) / len(files)
