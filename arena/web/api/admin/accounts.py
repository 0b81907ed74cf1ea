"""Registration and accounts in the JSON API. No operation makes or unmakes an admin."""

from msgspec import Struct

from arena.model import Account
from arena.service.accounts.account_admin import AccountAdmin, Person, Suspension
from arena.service.accounts.password_links import Link, PasswordLinks
from arena.service.accounts.registration import NewPolicy, Policy, RegistrationPolicy
from arena.service.members.authority import AboutAccount
from arena.web.http.routes import API, Access, Routes, Stake

routes = Routes("admin")


class People(Struct):
    accounts: list[Person]


@routes.get(API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
async def get_policy(registration: RegistrationPolicy) -> Policy:
    """Who may register."""
    return await registration.policy()


@routes.post(API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
async def set_policy(caller: Account, body: NewPolicy, registration: RegistrationPolicy) -> Policy:
    """Set who may register."""
    return await registration.set_policy(caller, body)


@routes.get(API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED)
async def list_accounts(accounts: AccountAdmin) -> People:
    """All accounts."""
    return People(await accounts.everyone())


@routes.post(API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED, statuses={201: "Made"})
async def add_account(caller: Account, body: AboutAccount, links: PasswordLinks) -> Link:
    """Make an account for someone."""
    return await links.add_account(caller, body)


@routes.post(API + "/admin/reset-password", Access.ADMIN, Stake.DEPENDS)
async def reset_password(caller: Account, body: AboutAccount, links: PasswordLinks) -> Link:
    """Make a link that sets a password."""
    return await links.reset_password(caller, body)


@routes.post(API + "/admin/suspend", Access.ADMIN, Stake.DEPENDS)
async def suspend(caller: Account, body: AboutAccount, accounts: AccountAdmin) -> Suspension:
    """Suspend an account."""
    return await accounts.set_suspended(caller, body, is_suspended=True)


@routes.post(API + "/admin/reinstate", Access.ADMIN, Stake.DEPENDS)
async def reinstate(caller: Account, body: AboutAccount, accounts: AccountAdmin) -> Suspension:
    """End a suspension."""
    return await accounts.set_suspended(caller, body, is_suspended=False)
