"""The rule for an admin with a stake in a league: they do nothing that touches its players.

Each admin route declares how the rule applies to it. The functions that take a connection block.
"""

from collections.abc import Iterable

import trio
from sqlalchemy import Connection, Engine

from arena.accounts.fields import OPERATOR
from arena.model import Account, Refusal
from arena.ratings import Result
from arena.store.audit_log import APPOINTED, last_done_by
from arena.store.members import read_admins
from arena.store.stakes import read_stakes
from arena.store.teams import own_ids

WHO_CAN = "Ask an admin who has no stake there, or run `arena admin` on the server's own machine."


def stakes_of(connection: Connection, admin: Account) -> dict[str, Account]:
    """The leagues in which the rule bars an admin, each with the account whose stake that is.

    A league's admin shares the stake of whoever appointed them, who could have appointed a second account.
    """
    if admin.name == OPERATOR:
        return {}
    stakes = dict.fromkeys(read_stakes(connection, [admin]), admin)
    for league, admins in read_admins(connection).items():
        appointer = last_done_by(connection, league, APPOINTED, admin.name) if admin in admins else None
        if appointer and league in read_stakes(connection, [appointer]):
            stakes.setdefault(league, appointer)
    return stakes


def refusal(admin: Account, league: str, holder: Account) -> Refusal:
    who = "You have" if holder == admin else f"You were appointed by {holder.name}, who has"
    return Refusal("forbidden", f"{who} a stake in {league}, and this touches its players. {WHO_CAN}")


def check_no_stake(connection: Connection, admin: Account, leagues: Iterable[str]) -> None:
    stakes = stakes_of(connection, admin)
    if shared := stakes.keys() & leagues:
        raise refusal(admin, min(shared), stakes[min(shared)])


def check_not_own(connection: Connection, admin: Account, league: str, result: Result) -> None:
    """An admin with a stake may settle others' results, but none of their own or their teams'."""
    if holder := stakes_of(connection, admin).get(league):
        own = set(connection.scalars(own_ids(holder.id)))
        if any(seat.entrant.account.id in own for seat in result.seats):
            raise refusal(admin, league, holder)


async def check_impartial(engine: Engine, admin: Account, league: str) -> None:
    def check() -> None:
        with engine.connect() as connection:
            check_no_stake(connection, admin, [league])

    await trio.to_thread.run_sync(check)
