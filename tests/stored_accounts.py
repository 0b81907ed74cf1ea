"""Accounts that a test makes or looks up straight in the database."""

from arena.store.accounts import accounts_for, find_login


def stored_account(engine, name, **columns):
    """The account of that name, which is made if need be."""
    with engine.begin() as connection:
        return accounts_for(connection, [name], **columns)[name]


def stored_login(engine, name):
    with engine.connect() as connection:
        return find_login(connection, name)
