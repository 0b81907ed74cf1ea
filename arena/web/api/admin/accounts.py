"""Registration and accounts in the JSON API. No operation makes or unmakes an admin."""

from arena.service.accounts.account_admin import AccountAdmin
from arena.service.accounts.password_links import PasswordLinks
from arena.service.accounts.registration import RegistrationPolicy
from arena.web.http.routes import API, Access, Routes, Stake

routes = Routes("admin")


routes.get_to(RegistrationPolicy.get_policy, API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
routes.post_to(RegistrationPolicy.set_policy, API + "/admin/registration", Access.ADMIN, Stake.ALLOWED)
routes.post_to(
    PasswordLinks.add_account, API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED, statuses={201: "Made"}
)
routes.post_to(PasswordLinks.reset_password, API + "/admin/reset-password", Access.ADMIN, Stake.DEPENDS)


routes.get_to(AccountAdmin.list_accounts, API + "/admin/accounts", Access.ADMIN, Stake.ALLOWED)
routes.post_to(AccountAdmin.suspend, API + "/admin/suspend", Access.ADMIN, Stake.DEPENDS)
routes.post_to(AccountAdmin.reinstate, API + "/admin/reinstate", Access.ADMIN, Stake.DEPENDS)
