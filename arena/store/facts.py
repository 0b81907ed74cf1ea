"""A league's tournaments and the ends of its seasons. These block, so call them in a thread."""

from sqlalchemy import Connection, select

from arena.model import Account, Entrant, Kind
from arena.ratings import Facts, Tournament
from arena.store.schema.tables import ACCOUNTS, SEASON_ENDS, TOURNAMENTS


def read_facts(connection: Connection, league: str) -> Facts:
    ends = tuple(connection.scalars(select(SEASON_ENDS.c.at).filter_by(league=league).order_by("at")))
    rows = connection.execute(select(TOURNAMENTS).filter_by(league=league).order_by("position")).all()
    ids = {account_id for row in rows for account_id, _ in row.winners}
    named = connection.execute(select(*ACCOUNTS.c["id", "name"]).where(ACCOUNTS.c.id.in_(ids)))
    accounts = {row.id: Account(*row) for row in named}
    tournaments = []
    for row in rows:
        winners = tuple(Entrant(accounts[account_id], Kind(kind)) for account_id, kind in row.winners)
        tournaments.append(Tournament(row.name, row.official, row.category, row.rules, winners, row.won_at))
    return Facts(ends, tuple(tournaments))


def save_facts(connection: Connection, league: str, old: Facts, new: Facts) -> None:
    """Store what is new. Nothing is ever removed, and a tournament keeps its position."""
    for at in set(new.season_ends) - set(old.season_ends):
        connection.execute(SEASON_ENDS.insert(), {"league": league, "at": at})
    for position, event in enumerate(new.tournaments):
        fields = {name: getattr(event, name) for name in ("name", "official", "category", "rules", "won_at")}
        fields["winners"] = [[winner.account.id, winner.kind] for winner in event.winners]
        if position >= len(old.tournaments):
            connection.execute(TOURNAMENTS.insert(), {"league": league, "position": position, **fields})
        elif event != old.tournaments[position]:
            connection.execute(TOURNAMENTS.update().filter_by(league=league, position=position), fields)
