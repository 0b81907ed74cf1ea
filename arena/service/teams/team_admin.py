"""An admin's removal of someone from a team, which its members cannot do to one another."""

from collections.abc import Awaitable, Callable, Mapping

from sqlalchemy import Connection

from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.audit_log import AuditLog
from arena.service.members.authority import AboutAccount, leagues_of, login_named
from arena.service.stake import check_no_stake
from arena.service.teams.membership import team_named
from arena.store.stakes import read_stakes
from arena.store.teams import drop_member, lock_teams, read_memberships


class AboutTeamMember(AboutAccount, frozen=True):
    team: str


class TeamAdmin:
    def __init__(
        self,
        audit: AuditLog,
        leagues: Callable[[], Mapping[str, League]],
        recheck: Callable[[], Awaitable[None]],
    ) -> None:
        self._leagues = leagues
        self._audit = audit
        self._recheck = recheck

    async def remove(self, admin: Account, request: AboutTeamMember) -> None:
        def work(connection: Connection) -> None:
            lock_teams(connection)
            team, roster_key = team_named(connection, request.team)
            person, now = login_named(connection, request.username).account, self._audit.now()
            if roster_key is not None:
                raise Refusal("invalid", f"The roster says who is in {team.name}. Import it with the change.")
            if not (stays := read_memberships(connection, team_id=team.id, account_id=person.id)):
                raise Refusal("not_found", f"{person.name} has never been a member of {team.name}.")
            if stays[-1].left_at is not None:
                return
            check_no_stake(connection, admin, leagues_of(connection, self._leagues().values(), [team]))
            drop_member(connection, team, person, now)
            self._audit.note(connection, admin, request, "removed from a team", f"{person.name}, {team.name}")
            played = read_stakes(connection, [team])
            self._audit.note_in(
                connection, played, admin, "removed", f"{person.name} from the team {team.name}"
            )

        await self._audit.transact(work)
        await self._recheck()
