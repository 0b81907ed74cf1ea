"""Players and organisers of a league with reported results."""

from arena.accounts.fields import OPERATOR
from tests.server.clients import Caller
from tests.server.harness import eventually
from tests.stored_accounts import stored_account

API = "/api/v1/leagues/rbc"
SITE = "/leagues/rbc"


class Reporter(Caller):
    def __init__(self, arena, name, token):
        super().__init__(arena, token)
        self._name = name

    @property
    def name(self):
        return self._name

    async def open(self, opponent, expect=201, **fields):
        return await self.post(f"{API}/matches", {"players": [self.name, opponent.name], **fields}, expect)

    async def report(self, opponent, *winners, expect=201, **fields):
        """A game for each of `winners`; None is a draw."""
        games = [{"winners": [winner.name]} if winner else {"draw": True} for winner in winners]
        body = {"players": [self.name, opponent.name], "games": games, **fields}
        return await self.post(f"{API}/reports", body, expect)

    async def answer(self, verb, match, expect=200, **fields):
        return await self.post(f"{API}/matches/{match['match']}/{verb}", fields, expect)

    async def beat(self, opponent, **fields):
        match = await self.report(opponent, self, **fields)
        return await opponent.answer("confirm", match)

    async def attach(self, number, content, name="game.rep"):
        return await self.raw("POST", f"{API}/results/{number}/replays?name={name}", content)

    async def act(self, path, expect=200, reason="Because.", **fields):
        return await self.post(f"{API}/{path}", {"reason": reason, **fields}, expect)


async def enrol(arena, *names):
    """Whoever is called boss is an admin."""
    found = []
    for name in names:
        account = stored_account(arena.engine, name, is_admin=name == "boss")
        _, token = await arena.node.tokens.issue(account, "test")
        found.append(Reporter(arena, name, token))
    return found


async def command_line(arena):
    """A caller with the account of the server's command line."""
    account = stored_account(arena.engine, OPERATOR, is_admin=True)
    return Reporter(arena, OPERATOR, (await arena.node.tokens.issue(account, ""))[1])


async def result(arena, number):
    return await arena.anyone.get(f"{API}/results/{number}")


async def ratings_become(arena, expected, table=0):
    async def are_so():
        rows = (await arena.anyone.get(f"{API}/standings"))["tables"][table]["rows"]
        return {row["name"]: round(row["rating"]) for row in rows} == expected

    await eventually(are_so)
