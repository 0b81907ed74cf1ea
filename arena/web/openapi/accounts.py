from typing import TypedDict

from arena.web import api
from arena.web.openapi.operation import API, Access, Area, Nothing, Operation, Time


class NewAccount(api.Registration):
    """`invite` is needed while registration is by invite code."""


class Registered(TypedDict):
    username: str


class IssuedToken(TypedDict):
    id: int
    token: str


class Token(TypedDict):
    id: int
    label: str
    created_at: Time


class Tokens(TypedDict):
    tokens: list[Token]


AREA = Area(
    "accounts",
    "An account spans all leagues.",
    [
        Operation(
            "register",
            f"POST {API}/accounts",
            "Make an account",
            Registered,
            body=NewAccount,
            statuses={201: "Made"},
        ),
        Operation(
            "createToken",
            f"POST {API}/tokens",
            "Make a token",
            IssuedToken,
            Access.ACCOUNT,
            api.NewToken,
            statuses={201: "Made. The token is shown this once"},
        ),
        Operation("listTokens", f"GET {API}/tokens", "Your tokens", Tokens, Access.ACCOUNT),
        Operation(
            "revokeToken",
            f"DELETE {API}/tokens/{{id}}",
            "Revoke a token, and close the sockets opened with it",
            Nothing,
            Access.ACCOUNT,
        ),
    ],
)
