"""Who is asking: registration, passwords and tokens."""

from arena.accounts.accounts import Accounts
from arena.accounts.tokens import Tokens

__all__ = ["Accounts", "Tokens"]
