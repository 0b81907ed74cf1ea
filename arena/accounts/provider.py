"""The code flow with an OpenID Connect provider. Authlib speaks the protocol and checks the ID token."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import structlog
import trio

from arena.model import Json, Refusal
from arena.settings.server import ServerSettings, SignInSettings
from arena.store.identities import Identity

if TYPE_CHECKING:
    from arena.accounts.provider_client import ProviderClient

log = structlog.get_logger()

_Answer = TypeVar("_Answer")

CALLBACK_PATH = "/sign-in/callback"
PATIENCE_SECONDS = 20
_DISCOVERY_SECONDS = 600
_LONGEST_CLAIM = 255


@dataclass(frozen=True)
class Attempt:
    """One browser's visit to the provider. All follows from the secret in its cookie, so on any node."""

    secret: str

    @property
    def state(self) -> str:
        return self.derived("state")

    def derived(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(errors="replace"), purpose.encode(), "sha256").hexdigest()


class Provider:
    """Asks the provider in threads of its own, so that one that hangs holds up nothing else."""

    def __init__(self, settings: Callable[[], ServerSettings]) -> None:
        self._settings = settings
        self._threads = trio.CapacityLimiter(20)
        self._known: tuple[SignInSettings, float, ProviderClient] | None = None

    @property
    def settings(self) -> SignInSettings:
        if (settings := self._settings().sign_in) is None:
            raise Refusal("not_found", "This server has no sign-in provider. Use a username and password.")
        return settings

    async def address_for(self, attempt: Attempt, *, asks_again: bool) -> str:
        """Where to send the browser. With `asks_again` a session at the provider is not enough."""
        terms = {"state": attempt.state, "nonce": attempt.derived("nonce"), **self._terms(attempt)}
        terms |= {"prompt": "login"} if asks_again else {}
        return await self._ask(lambda client: str(client.create_authorization_url(**terms)["url"]))

    async def identify(self, attempt: Attempt, code: str) -> Identity:
        """Who has come back with this code."""
        settings, terms, nonce = self.settings, self._terms(attempt), attempt.derived("nonce")
        return await self._ask(lambda client: _identity(client.claims(code, nonce, **terms), settings))

    def _terms(self, attempt: Attempt) -> dict[str, Any]:
        redirect_uri = self._settings().url + CALLBACK_PATH
        return {"redirect_uri": redirect_uri, "code_verifier": attempt.derived("verifier")}

    async def _ask(self, question: Callable[["ProviderClient"], _Answer]) -> _Answer:
        settings, now = self.settings, trio.current_time()

        def ask() -> _Answer:
            from arena.accounts.provider_client import ProviderClient  # It is slow to import.

            known = self._known
            if known is None or known[0] != settings or now > known[1] + _DISCOVERY_SECONDS:
                known = self._known = settings, now, ProviderClient(settings)
            return question(known[2])

        try:
            with trio.fail_after(PATIENCE_SECONDS):
                return await trio.to_thread.run_sync(ask, abandon_on_cancel=True, limiter=self._threads)
        except (OSError, trio.TooSlowError) as error:
            log.warning("the sign-in provider does not answer", cause=repr(error)[:300])
            raise Refusal("unavailable", "The sign-in provider does not answer. Try again soon.") from error
        except Exception as error:
            # A malformed answer may raise anything within the library.
            log.warning("the sign-in provider's answer was refused", cause=repr(error)[:300])
            raise Refusal(
                "forbidden",
                "The sign-in provider's answer was not accepted. Try again, and tell an admin if it goes on.",
            ) from error


def _identity(claims: Json, settings: SignInSettings) -> Identity:
    if not _is_short_text(subject := claims["sub"]):
        raise ValueError("sub is not a short text")
    address, is_verified = claims.get("email"), claims.get("email_verified")
    # Outside ASCII, lower case could make one address of two.
    if not (isinstance(address, str) and _is_short_text(address) and address.isascii() and "@" in address):
        return Identity(settings.issuer, subject, "")
    if is_verified is None:
        is_verified = address.partition("@")[2].lower() in map(str.lower, settings.verified_domains)
    return Identity(settings.issuer, subject, address if is_verified in (True, "true") else "")


def _is_short_text(claim: object) -> bool:
    return isinstance(claim, str) and 0 < len(claim) <= _LONGEST_CLAIM and claim.isprintable()
