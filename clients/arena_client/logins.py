"""Saved logins. Each has a file of its own, so that commands running at once never overwrite one another."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from arena_client.errors import ClientError


@dataclass(frozen=True)
class Login:
    token_id: int
    token: str


def saved_accounts() -> list[tuple[str, str]]:
    """The server and the username of each saved login."""
    names = [file.stem.partition("@") for file in sorted(_folder().glob("*@*.json"))]
    return [(unquote(server), unquote(username)) for username, _, server in names]


def choose_account(server: str | None, username: str | None) -> tuple[str, str]:
    """Fills in what is missing from the one saved login that fits."""
    if server is not None and username is not None:
        return server, username
    fitting = [
        (at, name)
        for at, name in saved_accounts()
        if server in (None, at) and (username is None or username.casefold() == name.casefold())
    ]
    if len(fitting) == 1:
        return fitting[0]
    missing = " and ".join(
        flag for flag, given in [("--server", server), ("--username", username)] if not given
    )
    if not fitting:
        raise ClientError(f"No saved login fits. Give {missing}, or save one with arena-bot login.")
    listed = ", ".join(f"{name} on {at}" for at, name in fitting)
    raise ClientError(f"Several saved logins fit: {listed}. Choose one with {missing}.")


def _folder() -> Path:
    return platformdirs.user_config_path("arena-bot", appauthor=False) / "logins"


class LoginFile:
    def __init__(self, server: str, username: str) -> None:
        name = f"{quote(username, safe='')}@{quote(server, safe='')}.json"
        self.path = _folder() / name

    def read(self) -> Login | None:
        try:
            return Login(**json.loads(self.path.read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError):
            raise ClientError(f"Cannot read the saved login {self.path}. Log in again.") from None

    def write(self, login: Login) -> None:
        folder = self.path.parent
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A temporary file is created with mode 0600.
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
                json.dump(asdict(login), draft)
            Path(draft.name).replace(self.path)
        except OSError as error:
            raise ClientError(f"Cannot save the login in {folder}: {error.strerror}.") from None

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
