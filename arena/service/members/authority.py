"""Whom an admin's authority reaches, and which leagues an act touches. These block on the database."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Connection

from arena.league import League
from arena.model import Account, Refusal
from arena.service.members.census import take_census
from arena.store import imports
from arena.store.accounts import read_logins
from arena.store.stakes import read_stakes


def is_server_admin(connection: Connection, account: Account) -> bool:
    return any(login.is_admin for login in read_logins(connection, id=account.id))


def check_import(connection: Connection, admin: Account, league: League, names: Sequence[str]) -> None:
    """A league's admin imports only members' results, since a new account would reach beyond the league."""
    if is_server_admin(connection, admin):
        return
    holders, census = imports.holders(connection, names), take_census(connection)
    for name in names:
        holder = holders.get(name.casefold())
        if holder is None or not census.is_member(league, holder.account):
            raise Refusal(
                "forbidden",
                f"No member of {league.name} is called {name[:80]!r}, so this takes a server admin.",
            )


def leagues_of(connection: Connection, leagues: Iterable[League], accounts: Collection[Account]) -> set[str]:
    """The leagues that an act on these accounts touches: where they have a stake, are admins or are members.

    Being a member of a league that is open to all does not count.
    """
    census = take_census(connection)
    return read_stakes(connection, accounts) | {
        league.name
        for league in leagues
        for account in accounts
        if census.is_admin(league.name, account)
        or (not league.membership.is_open and census.is_member(league, account))
    }
