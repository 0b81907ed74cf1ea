"""Registration and accounts in the JSON API. No operation makes or unmakes an admin."""

from msgspec import Struct

from arena.model import Account
from arena.service.accounts.account_admin import AccountAdmin, Person, Suspension
from arena.service.accounts.password_links import PasswordLinks
from arena.service.accounts.registration import RegistrationPolicy
from arena.service.members.authority import AboutAccount
from arena.web.http.routes import API, Access, Routes, Stake

routes = Routes("admin")


class People(Struct):
    accounts: list[Person]


routes.get_to(RegistrationPolicy.get_policy, API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
routes.post_to(RegistrationPolicy.set_policy, API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
routes.post_to(
    PasswordLinks.add_account, API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED, statuses={201: "Made"}
)
routes.post_to(PasswordLinks.reset_password, API + "/admin/reset-password", Access.ADMIN, Stake.DEPENDS)


@routes.get(API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED)
async def list_accounts(accounts: AccountAdmin) -> People:
    """All accounts."""
    return People(await accounts.everyone())


@routes.post(API + "/admin/suspend", Access.ADMIN, Stake.DEPENDS)
async def suspend(caller: Account, body: AboutAccount, accounts: AccountAdmin) -> Suspension:
    """Suspend an account."""
    return await accounts.set_suspended(caller, body, is_suspended=True)


@routes.post(API + "/admin/reinstate", Access.ADMIN, Stake.DEPENDS)
async def reinstate(caller: Account, body: AboutAccount, accounts: AccountAdmin) -> Suspension:
    """End a suspension."""
    return await accounts.set_suspended(caller, body, is_suspended=False)
