"""Authlib's OpenID Connect client, with no web framework. Its calls block."""

from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from authlib.oidc.discovery import get_well_known_url
from requests import Response

from arena.model import Json
from arena.settings.server import SignInSettings

_REPLY_SECONDS = 8


class ProviderClient(OAuth2Mixin[Response], OpenIDMixin, BaseApp[Response]):
    """A provider as its discovery document described it when this was made."""

    client_cls = OAuth2Session

    def __init__(self, settings: SignInSettings) -> None:
        super().__init__(
            FrameworkIntegration("arena"),
            client_id=settings.client_id,
            client_secret=settings.client_secret or None,
            server_metadata_url=get_well_known_url(settings.issuer, external=True),
            client_kwargs={
                "scope": "openid email",
                "code_challenge_method": "S256",
                "default_timeout": _REPLY_SECONDS,
            },
            issuer=settings.issuer,
        )
        methods = self.load_server_metadata().get("token_endpoint_auth_methods_supported")
        if settings.client_secret and methods and "client_secret_basic" not in methods:
            self.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"

    def claims(self, code: str, nonce: str, *, redirect_uri: str, code_verifier: str) -> Json:
        """Spend a code, and return the checked claims of its ID token, with the address if there is one."""
        token = self.fetch_access_token(redirect_uri, code=code, code_verifier=code_verifier)
        self.fetch_jwk_set(force=True)  # So a new key counts at once, and a withdrawn one never does.
        if (claims := self.parse_id_token(token, nonce)) is None:
            raise ValueError("there is no ID token")
        if "email" in claims or "userinfo_endpoint" not in self.server_metadata:
            return claims
        return self.userinfo(token=token | {"userinfo": claims})
