"""Saved logins. Each has a file of its own, so that commands running at once never overwrite one another."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from arena_client.errors import ClientError


@dataclass(frozen=True)
class Login:
    token_id: int
    token: str


def saved_accounts() -> list[tuple[str, str]]:
    """The server and the username of each saved login."""
    names = [file.stem.partition("@") for file in sorted(_folder().glob("*@*.json"))]
    return [(unquote(server), unquote(username)) for username, _, server in names]


def _folder() -> Path:
    import platformdirs  # It is slow to import.

    return platformdirs.user_config_path("arena-bot", appauthor=False) / "logins"


class LoginFile:
    """Where one account's login is saved."""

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
