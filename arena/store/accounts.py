"""Accounts and tokens on disk. These block, so call them in a thread."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Engine, select, update
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col

from arena.model import Account
from arena.store.coordination import notify
from arena.store.tables import AccountRow, TokenRow, core

CREDENTIALS = "credentials"
"""The notice that a password or token has stopped being valid."""


class Login(NamedTuple):
    account: Account
    password_hash: str | None
    is_admin: bool


class Token(NamedTuple):
    id: int
    account: Account
    label: str
    created_at: float
    is_session: bool


class AccountStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(
        self,
        name: str,
        password_hash: str | None,
        email: str = "",
        affiliation: str = "",
        *,
        is_admin: bool = False,
    ) -> Account | None:
        """None if the name is taken, in any letter case."""
        row = AccountRow(
            name=name,
            folded_name=name.casefold(),
            email=email,
            affiliation=affiliation,
            password_hash=password_hash,
            is_admin=is_admin,
            created_at=time.time(),
        )
        with Session(self._engine) as session:
            session.add(row)
            try:
                session.commit()
            except IntegrityError:
                return None
            return _account(row)

    def find(self, name: str) -> Login | None:
        if "\0" in name:
            return None
        with Session(self._engine) as session:
            row = session.scalar(select(AccountRow).filter_by(folded_name=name.casefold()))
            return None if row is None else Login(_account(row), row.password_hash, row.is_admin)

    def set_password_hash(self, account: Account, password_hash: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(
                update(AccountRow).filter_by(id=account.id).values(password_hash=password_hash)
            )
            notify(connection, CREDENTIALS)

    def add_token(self, account: Account, digest: str, label: str, expires_at: float | None = None) -> Token:
        row = TokenRow(
            account_id=account.id, digest=digest, label=label, created_at=time.time(), expires_at=expires_at
        )
        with Session(self._engine) as session:
            session.add(row)
            session.commit()
            return _token(row, account)

    def find_token(self, digest: str) -> Token | None:
        found = self._tokens(digest=digest)
        return found[0] if found else None

    def tokens(self, account: Account) -> list[Token]:
        return self._tokens(account_id=account.id)

    def revoke_token(self, account: Account, token_id: int) -> bool:
        mine = update(TokenRow).filter_by(id=token_id, account_id=account.id, revoked_at=None)
        with self._engine.begin() as connection:
            notify(connection, CREDENTIALS)
            return connection.execute(mine.values(revoked_at=time.time())).rowcount > 0

    def revoked_among(self, token_ids: Collection[int]) -> set[int]:
        revoked = col(TokenRow.id).in_(token_ids) & col(TokenRow.revoked_at).is_not(None)
        with self._engine.connect() as connection:
            return set(connection.scalars(select(core(TokenRow).c.id).where(revoked)))

    def _tokens(self, **where: object) -> list[Token]:
        query = select(TokenRow, AccountRow).filter_by(revoked_at=None, **where).join(AccountRow)
        query = query.where(col(TokenRow.expires_at).is_(None) | (col(TokenRow.expires_at) > time.time()))
        with Session(self._engine) as session:
            rows = session.execute(query.order_by(col(TokenRow.id)))
            return [_token(token, _account(account)) for token, account in rows]


def _account(row: AccountRow) -> Account:
    assert row.id is not None
    return Account(row.id, row.name)


def _token(row: TokenRow, account: Account) -> Token:
    assert row.id is not None
    return Token(row.id, account, row.label, row.created_at, row.expires_at is not None)
