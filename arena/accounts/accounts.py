"""Registers accounts, verifies their passwords, and tells watchers when either stops being valid."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial

import argon2
import trio
from sqlalchemy import Engine

from arena.accounts import fields
from arena.model import Account, Refusal, Suspended
from arena.store import accounts as store
from arena.store.accounts import Login
from arena.store.transactions import transact

# OWASP's Argon2id parameters.
_HASHER = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class AccountChange(Enum):
    PASSWORD = auto()
    SUSPENSION = auto()


class Accounts:
    """A node's view of the accounts, with the passwords that it has verified."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._hashing = trio.CapacityLimiter(2)
        self._key = secrets.token_bytes(32)
        self._verified: dict[bytes, Account] = {}
        self._hashes: dict[int, str | None] = {}
        """What each account's password was last verified against."""
        self._ids: dict[str, int] = {}
        self._suspended: frozenset[int] = frozenset()
        self._rechecks = 0
        self._rechecking = trio.Lock()
        self._watchers: dict[Callable[[AccountChange], None], int] = {}

    async def register(self, name: str, password: str, email: str = "", affiliation: str = "") -> Account:
        fields.check_name(name)
        fields.check_text("email address", email)
        fields.check_text("affiliation", affiliation)
        password_hash = await self.hash_password(password)
        add = partial(store.add_account, email=email, affiliation=affiliation)
        try:
            account = await transact(self._engine, add, name, password_hash)
        except Refusal as conflict:
            raise fields.name_taken(name) from conflict
        self._remember(account, password, password_hash)
        return account

    async def house_account(self, bot: str) -> Account:
        name = fields.HOUSE_PREFIX + bot
        return (await transact(self._engine, store.accounts_for, [name]))[name]

    async def hash_password(self, password: str) -> str:
        fields.check_password(password)
        return await trio.to_thread.run_sync(_HASHER.hash, password, limiter=self._hashing)

    async def set_password(self, account: Account, password: str) -> None:
        password_hash = await self.hash_password(password)
        await transact(self._engine, store.set_password_hash, account, password_hash)
        self._password_changed(account.id)

    async def is_admin(self, account: Account) -> bool:
        login = await transact(self._engine, store.find_login, account.name)
        return login is not None and login.is_admin

    def recall(self, name: str, password: str) -> Account | None:
        """The account, if this password was verified before. reconchess sends it nine times a turn."""
        account = self._verified.get(self._fingerprint(name, password))
        return None if account is None or account.id in self._suspended else account

    def known_hash(self, name: str) -> str | None:
        """The hash of the account's password, if that password was verified before."""
        account_id = self._ids.get(name.casefold())
        return None if account_id is None else self._hashes.get(account_id)

    async def stored_hash(self, name: str) -> str | None:
        login = await transact(self._engine, store.find_login, name)
        return login.password_hash if login else None

    async def verify(self, name: str, password: str) -> Account:
        seen = self._rechecks
        login = await trio.to_thread.run_sync(self._verify, name, password, limiter=self._hashing)
        # A password that changed meanwhile must not be remembered.
        while login and seen != self._rechecks:
            seen = self._rechecks
            latest = await transact(self._engine, store.find_login, name)
            login = latest if latest and latest.password_hash == login.password_hash else None
        if login is None:
            raise Refusal("unauthorized", "Wrong username or password.")
        if login.is_suspended:
            raise Suspended
        account = login.account
        if self._hashes.get(account.id, login.password_hash) != login.password_hash:
            self._password_changed(account.id)
        self._remember(account, password, login.password_hash)
        return account

    async def recheck(self) -> None:
        """Find out who is suspended, and which of the passwords in use have changed."""
        async with self._rechecking:
            self._rechecks += 1
            known = dict(self._hashes)
            stored = await transact(self._engine, store.password_hashes, list(known))
            for account_id, password_hash in known.items():
                if stored[account_id] != password_hash == self._hashes.get(account_id):
                    self._password_changed(account_id)
            earlier = self._suspended
            self._suspended = await transact(self._engine, store.suspended_ids)
            for account_id in self._suspended - earlier:
                self._tell(account_id, AccountChange.SUSPENSION)

    @contextmanager
    def watching(self, account: Account, on_change: Callable[[AccountChange], None]) -> Iterator[None]:
        # It may have been suspended since it was verified.
        if account.id in self._suspended:
            on_change(AccountChange.SUSPENSION)
        self._watchers[on_change] = account.id
        try:
            yield
        finally:
            del self._watchers[on_change]

    def _remember(self, account: Account, password: str, password_hash: str | None) -> None:
        self._hashes[account.id] = password_hash
        self._ids[account.name.casefold()] = account.id
        self._verified[self._fingerprint(account.name, password)] = account

    def _password_changed(self, account_id: int) -> None:
        self._rechecks += 1
        self._hashes.pop(account_id, None)
        self._ids = {name: each for name, each in self._ids.items() if each != account_id}
        self._verified = {key: each for key, each in self._verified.items() if each.id != account_id}
        self._tell(account_id, AccountChange.PASSWORD)

    def _tell(self, account_id: int, change: AccountChange) -> None:
        for on_change, watched in list(self._watchers.items()):
            if watched == account_id:
                on_change(change)

    def _verify(self, name: str, password: str) -> Login | None:
        with self._engine.connect() as connection:
            login = store.find_login(connection, name)
        if login is None or login.password_hash is None:
            return None
        try:
            _HASHER.verify(login.password_hash, password)
        except argon2.exceptions.VerifyMismatchError:
            return None
        return login

    def _fingerprint(self, name: str, password: str) -> bytes:
        # Not joined by a colon: part of a password could then pose as the name, and get a limit of its own.
        return hashlib.blake2b(repr((name.casefold(), password)).encode(), key=self._key).digest()
