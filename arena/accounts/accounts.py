import hashlib
import secrets

import argon2
import trio

from arena.accounts import fields
from arena.model import Account, Refusal
from arena.store.accounts import AccountStore

# OWASP's Argon2id parameters.
_HASHER = argon2.PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class Accounts:
    def __init__(self, store: AccountStore) -> None:
        self._store = store
        self._hashing = trio.CapacityLimiter(2)
        self._key = secrets.token_bytes(32)
        self._verified: dict[bytes, Account] = {}

    async def register(self, name: str, password: str, email: str = "", affiliation: str = "") -> Account:
        fields.check_name(name)
        fields.check_password(password)
        fields.check_text("email address", email)
        fields.check_text("affiliation", affiliation)
        password_hash = await trio.to_thread.run_sync(_HASHER.hash, password, limiter=self._hashing)
        account = await trio.to_thread.run_sync(self._store.add, name, password_hash, email, affiliation)
        if account is None:
            raise Refusal("name_taken", f"The name {name} is taken.")
        return account

    async def house_account(self, bot: str) -> Account:
        name = fields.HOUSE_PREFIX + bot
        await trio.to_thread.run_sync(self._store.add, name, None)
        login = await trio.to_thread.run_sync(self._store.find, name)
        assert login is not None
        return login.account

    async def set_password(self, account: Account, password: str) -> None:
        fields.check_password(password)
        password_hash = await trio.to_thread.run_sync(_HASHER.hash, password, limiter=self._hashing)
        await trio.to_thread.run_sync(self._store.set_password_hash, account, password_hash)
        self.forget_passwords()

    def forget_passwords(self) -> None:
        self._verified = {}

    async def is_admin(self, account: Account) -> bool:
        login = await trio.to_thread.run_sync(self._store.find, account.name)
        return login is not None and login.is_admin

    def recall(self, name: str, password: str) -> Account | None:
        """The account, if this password was verified before. reconchess sends it nine times a turn."""
        return self._verified.get(self._fingerprint(name, password))

    async def verify(self, name: str, password: str) -> Account:
        # If a password changes meanwhile this dict is replaced, so the old one is not remembered.
        verified = self._verified
        account = await trio.to_thread.run_sync(self._verify, name, password, limiter=self._hashing)
        if account is None:
            raise Refusal("unauthorized", "Wrong username or password.")
        verified[self._fingerprint(name, password)] = account
        return account

    def _verify(self, name: str, password: str) -> Account | None:
        login = self._store.find(name)
        if login is None or login.password_hash is None:
            return None
        try:
            _HASHER.verify(login.password_hash, password)
        except argon2.exceptions.VerifyMismatchError:
            return None
        return login.account

    def _fingerprint(self, name: str, password: str) -> bytes:
        return hashlib.blake2b(f"{name.casefold()}:{password}".encode(), key=self._key).digest()
