"""How a member acts as a team: with their own credentials, or with a token of the team's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine

from arena.accounts import Token, Tokens, fields
from arena.accounts.tokens import check_room, digest, new_secret
from arena.model import Account, Suspended
from arena.service.teams.membership import team_of
from arena.service.transactions import transact
from arena.store.accounts import add_token, read_tokens, suspended_ids
from arena.store.teams import lock_teams, members_by_team


class TeamAccess:
    def __init__(self, engine: Engine, tokens: Tokens) -> None:
        self._engine = engine
        self._tokens = tokens
        self._watchers: dict[Callable[[], None], tuple[Account, Account]] = {}

    async def act_as(self, member: Account, name: str) -> Account:
        def work(connection: Connection) -> Account:
            team = team_of(connection, member, name).account
            if team.id in suspended_ids(connection):
                raise Suspended
            return team

        return await transact(self._engine, work)

    async def issue_token(self, member: Account, name: str, label: str) -> tuple[Token, str]:
        """A token that lasts only while its maker is a member, and its secret."""
        fields.check_text("label", label)
        secret = new_secret()

        def work(connection: Connection) -> Token:
            # Or a token that was made just as its maker left would be missed.
            lock_teams(connection)
            team = team_of(connection, member, name).account
            check_room(read_tokens(connection, account_id=team.id))
            return add_token(connection, team, digest(secret), label, maker_id=member.id)

        return await transact(self._engine, work), secret

    async def tokens(self, member: Account, name: str) -> list[Token]:
        return await self._tokens.of(await self._team(member, name))

    async def revoke_token(self, member: Account, name: str, token_id: int) -> None:
        await self._tokens.revoke(await self._team(member, name), token_id)

    @contextmanager
    def watching(self, team: Account, member: Account, on_left: Callable[[], None]) -> Iterator[None]:
        self._watchers[on_left] = team, member
        try:
            yield
        finally:
            del self._watchers[on_left]

    async def recheck(self) -> None:
        """Find out who is acting as a team that they have left."""
        # Whoever starts to watch during the query may have joined after it.
        if watchers := dict(self._watchers):
            members = await transact(self._engine, members_by_team)
            for on_left, (team, member) in watchers.items():
                if member not in members[team] and on_left in self._watchers:
                    on_left()

    async def _team(self, member: Account, name: str) -> Account:
        return (await transact(self._engine, lambda connection: team_of(connection, member, name))).account
