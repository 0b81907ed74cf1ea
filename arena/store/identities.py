"""Who people are to the sign-in provider, and the sign-ins that it has answered. These block."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from arena.model import Account
from arena.store.password_links import Target, drop_links
from arena.store.rows import account_in
from arena.store.schema.tables import ACCOUNTS, IDENTITIES, SIGN_INS


class Identity(NamedTuple):
    issuer: str
    subject: str
    address: str
    """Empty unless it is verified."""


def account_of(connection: Connection, identity: Identity) -> Account | None:
    query = select(IDENTITIES.c.account_id, ACCOUNTS.c.name)
    query = query.filter_by(issuer=identity.issuer, subject=identity.subject)
    row = connection.execute(query.join(ACCOUNTS)).first()
    return account_in(row) if row else None


def has_identity(connection: Connection, account: Account, **where: object) -> bool:
    query = select(IDENTITIES.c.subject).filter_by(account_id=account.id, **where)
    return connection.scalar(query) is not None


def add_identity(connection: Connection, account: Account, identity: Identity) -> None:
    row = {"issuer": identity.issuer, "subject": identity.subject, "account_id": account.id}
    connection.execute(IDENTITIES.insert(), row | {"may_claim": True})
    # A student's link that is still about would take the account from them.
    drop_links(connection, Target(account))


def drop_identities(connection: Connection, account: Account) -> None:
    connection.execute(IDENTITIES.delete().filter_by(account_id=account.id))


def bar_claims(connection: Connection, account: Account) -> None:
    connection.execute(IDENTITIES.update().filter_by(account_id=account.id).values(may_claim=False))


def add_sign_in(connection: Connection, state: str, now: float, until: float) -> bool:
    """Note that an attempt was answered. Returns False if it was before."""
    connection.execute(SIGN_INS.delete().where(SIGN_INS.c.expires_at <= now))
    if connection.scalar(select(SIGN_INS.c.state).filter_by(state=state)):
        return False
    connection.execute(SIGN_INS.insert(), {"state": state, "expires_at": until})
    return True


def hold_newcomer(connection: Connection, state: str, digest: str, identity: Identity) -> None:
    connection.execute(SIGN_INS.update().filter_by(state=state).values(digest=digest, **identity._asdict()))


def find_newcomer(connection: Connection, digest: str, now: float) -> Identity | None:
    query = select(*SIGN_INS.c[Identity._fields]).filter_by(digest=digest)
    row = connection.execute(query.where(SIGN_INS.c.expires_at > now)).first()
    return Identity(*row) if row else None


def drop_newcomer(connection: Connection, digest: str) -> None:
    blank = dict.fromkeys(("digest", *Identity._fields))
    connection.execute(SIGN_INS.update().filter_by(digest=digest).values(blank))
