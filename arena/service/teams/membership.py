"""Forming a team, inviting people to it, joining it and leaving it."""

import math
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from arena.accounts import fields
from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.accounts.registration import RegistrationPolicy
from arena.service.audit_log import AuditLog
from arena.service.members.directory import read_directory
from arena.service.roster.roster import check_not_a_roster_id
from arena.store import teams as store
from arena.store.accounts import find_login, is_team
from arena.store.teams import Team, TeamInvitation

MOST_MEMBERS = 10
MOST_TEAMS = 3
"""For one person, beside the roster's. Each is one more entrant that could throw games to a friend."""
LEFT_TEAM_DAYS = 90
"""A team still counts toward `MOST_TEAMS` for so long after leaving it, since its games still count."""
INVITATION_DAYS = 7


class TeamView(NamedTuple):
    account: Account
    is_from_roster: bool
    members: list[Account]
    invited: list[Account]


class OwnTeams(NamedTuple):
    joined: list[Account]
    invited_to: list[Account]


def team_named(connection: Connection, name: str) -> Team:
    if (team := store.find_team(connection, name)) is None:
        raise Refusal("not_found", f"No team is called {name[:40]!r}.")
    return team


def team_of(connection: Connection, person: Account, name: str) -> Team:
    """The team of that name, of which the person must be a member."""
    team = team_named(connection, name)
    if not store.read_memberships(connection, team_id=team.account.id, account_id=person.id, left_at=None):
        raise Refusal("forbidden", f"{person.name} is not a member of the team {team.account.name}.")
    return team


class Teams:
    """Each change is harmless if it comes twice, and returns the team as it then is."""

    def __init__(
        self,
        audit: AuditLog,
        policy: RegistrationPolicy,
        leagues: Callable[[], Mapping[str, League]],
        recheck: Callable[[], Awaitable[None]],
    ) -> None:
        self._audit = audit
        self._policy = policy
        self._leagues = leagues
        self._recheck = recheck

    async def named(self, name: str) -> TeamView:
        return await self._audit.transact(
            lambda connection: self._view(connection, team_named(connection, name))
        )

    async def members(self, account: Account) -> list[Account] | None:
        """None if the account is not a team."""

        def work(connection: Connection) -> list[Account] | None:
            team = store.find_team(connection, account.name)
            return self._view(connection, team).members if team else None

        return await self._audit.transact(work)

    async def of(self, person: Account) -> OwnTeams:
        def work(connection: Connection) -> OwnTeams:
            return OwnTeams(
                [
                    each.team
                    for each in store.read_memberships(connection, account_id=person.id, left_at=None)
                ],
                [each.team for each in self._invitations(connection, account_id=person.id)],
            )

        return await self._audit.transact(work)

    async def form(self, founder: Account, name: str, invite: str) -> TeamView:
        """Make a team of one. It is a new account, so the registration policy holds for it."""
        fields.check_name(name)
        await self._policy.admit(invite)

        def work(connection: Connection) -> Team:
            if fields.is_the_servers(founder.name) or is_team(connection, founder):
                raise Refusal("forbidden", "Only a person can form a team. Sign in as yourself.")
            team = store.find_team(connection, name)
            if team and founder in self._view(connection, team).members:
                return team
            if find_login(connection, name):
                raise fields.name_taken(name)
            check_not_a_roster_id(connection, name)
            team = Team(store.add_team(connection, name), None)
            self._add(connection, team, founder)
            return team

        return await self._change(work)

    async def invite(self, member: Account, name: str, username: str) -> TeamView:
        def work(connection: Connection) -> Team:
            team = _own_to_change(team_of(connection, member, name))
            login, view = find_login(connection, username.strip()), self._view(connection, team)
            if login is None:
                raise Refusal("not_found", f"No account is called {username[:40]!r}.")
            person = login.account
            if fields.is_the_servers(person.name) or is_team(connection, person):
                raise Refusal("invalid", f"{person.name} is not a person, and so cannot join a team.")
            if person not in view.members:
                if len({*view.members, *view.invited, person}) > MOST_MEMBERS:
                    raise Refusal("conflict", f"A team has at most {MOST_MEMBERS} members and invitations.")
                store.add_invitation(connection, team.account, person, member, self._audit.now())
            return team

        return await self._change(work, moves_anyone=False)

    async def drop_invitation(self, caller: Account, name: str, username: str) -> TeamView:
        """Decline one's own invitation or, as a member, withdraw anyone's."""

        def work(connection: Connection) -> Team:
            login = find_login(connection, username)
            is_own = login and login.account == caller
            team = team_named(connection, name) if is_own else team_of(connection, caller, name)
            if login:
                store.drop_invitation(connection, team.account, login.account)
            return team

        return await self._change(work, moves_anyone=False)

    async def join(self, person: Account, name: str) -> TeamView:
        def work(connection: Connection) -> Team:
            view = self._view(connection, team := team_named(connection, name))
            if person in view.invited:
                self._check_keeps_leagues(connection, team.account, person)
                self._add(connection, team, person)
            elif store.read_invitations(connection, team_id=team.account.id, account_id=person.id):
                raise Refusal(
                    "forbidden",
                    f"Your invitation to {team.account.name} has lapsed. Ask a member for a new one.",
                )
            elif person not in view.members:
                raise Refusal("forbidden", f"You have no invitation to {team.account.name}.")
            return team

        return await self._change(work)

    async def leave(self, person: Account, name: str) -> TeamView:
        def work(connection: Connection) -> Team:
            team = team_named(connection, name)
            if person in self._view(connection, team).members:
                store.drop_member(connection, _own_to_change(team).account, person, self._audit.now())
            elif not store.read_memberships(connection, team_id=team.account.id, account_id=person.id):
                raise Refusal("forbidden", f"You have never been a member of {team.account.name}.")
            return team

        return await self._change(work)

    def _view(self, connection: Connection, team: Team) -> TeamView:
        key = team.account.id
        members = [each.person for each in store.read_memberships(connection, team_id=key, left_at=None)]
        invited = [each.person for each in self._invitations(connection, team_id=key)]
        return TeamView(team.account, team.roster_key is not None, members, invited)

    def _invitations(self, connection: Connection, **where: object) -> list[TeamInvitation]:
        now, sent = self._audit.now(), store.read_invitations(connection, **where)
        return [each for each in sent if not _has_lapsed(connection, each, now)]

    def _check_keeps_leagues(self, connection: Connection, team: Account, person: Account) -> None:
        """Or one member could end the others' games by inviting an outsider."""
        directory, played = read_directory(connection), store.leagues_played(connection, team)
        lost = [
            league
            for league in self._leagues().values()
            if league.name in played and not league.is_archived
            if directory.is_member(league, team) and not directory.is_member(league, person)
        ]
        if lost:
            where = next((league.name for league in lost if not league.membership.hidden), "a league")
            raise Refusal(
                "forbidden",
                f"Your joining would put {team.name} out of {where}, since you are not a member there."
                " Ask an admin.",
            )

    def _add(self, connection: Connection, team: Team, person: Account) -> None:
        now = self._audit.now()
        others = {
            each.team
            for each in store.read_memberships(connection, account_id=person.id)
            if not each.is_from_roster
            and each.team != team.account
            and (each.left_at is None or each.left_at > now - LEFT_TEAM_DAYS * 24 * 3600)
        }
        if len(others) >= MOST_TEAMS:
            raise Refusal(
                "forbidden",
                f"You can be in at most {MOST_TEAMS} teams, "
                f"and one that you have left counts for {LEFT_TEAM_DAYS} days.",
            )
        store.add_member(connection, team.account, person, now)

    async def _change(self, work: Callable[[Connection], Team], *, moves_anyone: bool = True) -> TeamView:
        def locked(connection: Connection) -> TeamView:
            store.lock_teams(connection)
            return self._view(connection, work(connection))

        view = await self._audit.transact(locked)
        if moves_anyone:
            await self._recheck()
        return view


def _own_to_change(team: Team) -> Team:
    if team.roster_key is not None:
        raise Refusal("forbidden", f"The roster says who is in {team.account.name}. Ask an admin.")
    return team


def _has_lapsed(connection: Connection, invitation: TeamInvitation, now: float) -> bool:
    """Whether the team would be giving more than it offered: newer code, or a tie to a rival."""
    team, person, sent_at = invitation

    def shared_leagues(by: float) -> set[str]:
        return store.leagues_played(connection, team, by) & store.leagues_played(connection, person, by)

    return (
        now > sent_at + INVITATION_DAYS * 24 * 3600
        or store.has_submitted_since(connection, team, sent_at)
        or shared_leagues(math.inf) != shared_leagues(sent_at)
    )
