"""What a name, a password and the other texts of an account may hold."""

from arena.model import Refusal

HOUSE_PREFIX = "house-"
BASELINE_PREFIX = HOUSE_PREFIX + "baseline-"
OPERATOR = "admin:command-line"
"""The account of `arena admin`. Nobody can register a name with a colon."""
_MIN_PASSWORD = 8
_MAX_NAME = 40
_MAX_TEXT = 256


def check_name(name: str) -> None:
    _check_credential("name", name, 1, _MAX_NAME)
    if ":" in name or not name.isprintable():
        raise Refusal("invalid", "A name cannot hold ':' or invisible characters.")
    if name in (".", ".."):
        raise Refusal("invalid", "A name cannot be just dots, since no link could lead to it.")
    # A page collapses spaces, which would let one name pass for another.
    if name != " ".join(name.split()):
        raise Refusal("invalid", "A name cannot start or end with a space, or hold two in a row.")
    if name.casefold().startswith(HOUSE_PREFIX):
        raise Refusal(
            "invalid", f"Names that start with '{HOUSE_PREFIX}' are kept for the server's own bots."
        )


def is_the_servers(name: str) -> bool:
    return name == OPERATOR or name.startswith(HOUSE_PREFIX)


def fits_basic_auth(text: str) -> bool:
    return max(text) <= "\xff"


def name_taken(name: str) -> Refusal:
    return Refusal("name_taken", f"The name {name} is taken.")


def check_password(password: str) -> None:
    """Check a new password. One that is already set works whatever its length."""
    _check_credential("password", password, _MIN_PASSWORD, _MAX_TEXT)


def check_text(field: str, text: str) -> None:
    if len(text) > _MAX_TEXT or any(character < " " for character in text):
        raise Refusal("invalid", f"The {field} must be one line of at most {_MAX_TEXT} characters.")


def _check_credential(field: str, text: str, shortest: int, longest: int) -> None:
    if not shortest <= len(text) <= longest:
        raise Refusal("invalid", f"A {field} must have {shortest} to {longest} characters.")
    if not fits_basic_auth(text):
        raise Refusal("invalid", f"A {field} must be Latin-1 text: reconchess clients can send no other.")
