"""The email address that each account has been shown to own, by a mailed link or by the sign-in provider."""

from sqlalchemy import Connection, select

from arena.model import Account
from arena.store.rows import account_in, replace_row
from arena.store.schema.tables import ACCOUNTS, CONFIRMED_ADDRESSES


def confirm_address(connection: Connection, account: Account, address: str) -> None:
    """Make this the account's confirmed address, and its `email`."""
    replace_row(connection, CONFIRMED_ADDRESSES, account_id=account.id, address=address.lower())
    connection.execute(ACCOUNTS.update().filter_by(id=account.id).values(email=address))


def forget_address(connection: Connection, account: Account, address: str) -> None:
    """If the account has confirmed this address, it no longer has."""
    connection.execute(CONFIRMED_ADDRESSES.delete().filter_by(account_id=account.id, address=address.lower()))


def confirmed_address(connection: Connection, account: Account) -> str | None:
    query = select(CONFIRMED_ADDRESSES.c.address).filter_by(account_id=account.id)
    address: str | None = connection.scalar(query)
    return address


def accounts_with_address(connection: Connection, address: str) -> list[Account]:
    """The accounts that have confirmed an address, in any letter case."""
    query = select(CONFIRMED_ADDRESSES.c.account_id, ACCOUNTS.c.name).filter_by(address=address.lower())
    return [account_in(row) for row in connection.execute(query.join(ACCOUNTS).order_by(ACCOUNTS.c.id))]
