"""The operations that form a team, change who is in it, and manage its tokens."""

from msgspec import Struct

from arena.model import Account
from arena.model.times import as_datetime
from arena.service.teams.access import TeamAccess
from arena.service.teams.membership import AboutTeamMember, Teams, TeamView
from arena.web.api.accounts import IssuedToken, ListedToken, NewToken, Revoked
from arena.web.http.routes import API, Access, Routes, Stake

routes = Routes("teams")

TEAM = "/teams/{team}"


class NewTeam(Struct):
    """A new team. `invite` is needed while registration is by invite code."""

    name: str
    invite: str = ""


class Invitee(Struct):
    username: str


class TeamReply(Struct):
    """`invited` is empty unless a member asks."""

    name: str
    is_from_roster: bool
    members: list[str]
    invited: list[str]


class TeamList(Struct):
    teams: list[TeamReply]
    invitations: list[str]
    """The teams that have invited you."""


class TeamToken(ListedToken):
    made_by: str


class TeamTokenList(Struct):
    tokens: list[TeamToken]


def _reply(team: TeamView, caller: Account | None) -> TeamReply:
    invited = [each.name for each in team.invited] if caller in team.members else []
    return TeamReply(team.account.name, team.is_from_roster, [each.name for each in team.members], invited)


@routes.post(API + "/teams", Access.ACCOUNT, statuses={201: "Made"})
async def form_team(caller: Account, body: NewTeam, teams: Teams) -> TeamReply:
    """Form a team, with yourself as its one member."""
    return _reply(await teams.form(caller, body.name, body.invite), caller)


@routes.get(API + "/teams", Access.ACCOUNT)
async def list_teams(caller: Account, teams: Teams) -> TeamList:
    """Your teams, and your invitations."""
    joined, invited_to = await teams.of(caller)
    replies = [_reply(await teams.named(each.name), caller) for each in joined]
    return TeamList(replies, [each.name for each in invited_to])


@routes.get(API + TEAM)
async def get_team(team: str, teams: Teams) -> TeamReply:
    """A team's members."""
    return _reply(await teams.named(team), None)


@routes.post(API + TEAM + "/invitations", Access.ACCOUNT)
async def invite_to_team(caller: Account, team: str, body: Invitee, teams: Teams) -> TeamReply:
    """Invite someone to your team."""
    return _reply(await teams.invite(caller, team, body.username), caller)


@routes.delete(API + TEAM + "/invitations/{username}", Access.ACCOUNT)
async def drop_team_invitation(caller: Account, team: str, username: str, teams: Teams) -> TeamReply:
    """Decline your invitation, or withdraw one of your team's."""
    return _reply(await teams.drop_invitation(caller, team, username), caller)


@routes.post(API + TEAM + "/join", Access.ACCOUNT)
async def join_team(caller: Account, team: str, teams: Teams) -> TeamReply:
    """Accept an invitation."""
    return _reply(await teams.join(caller, team), caller)


@routes.post(API + TEAM + "/leave", Access.ACCOUNT)
async def leave_team(caller: Account, team: str, teams: Teams) -> TeamReply:
    """Leave a team, which revokes the tokens that you made for it."""
    return _reply(await teams.leave(caller, team), caller)


@routes.post(API + TEAM + "/tokens", Access.ACCOUNT, statuses={201: "Made. The token is shown this once"})
async def create_team_token(caller: Account, team: str, body: NewToken, access: TeamAccess) -> IssuedToken:
    """Make a token for your team."""
    token, secret = await access.issue_token(caller, team, body.label)
    return IssuedToken(token.id, secret)


@routes.get(API + TEAM + "/tokens", Access.ACCOUNT)
async def list_team_tokens(caller: Account, team: str, access: TeamAccess) -> TeamTokenList:
    """Your team's tokens, whoever made them."""
    return TeamTokenList(
        [
            TeamToken(each.id, each.label, as_datetime(each.created_at), each.maker.name)
            for each in await access.tokens(caller, team)
            if each.maker
        ]
    )


@routes.delete(API + TEAM + "/tokens/{id}", Access.ACCOUNT)
async def revoke_team_token(caller: Account, team: str, id: int, access: TeamAccess) -> Revoked:  # noqa: A002
    """Revoke one of your team's tokens, and close the sockets opened with it."""
    await access.revoke_token(caller, team, id)
    return Revoked()


@routes.post(API + "/admin/remove-from-team", Access.SERVER_ADMIN, Stake.DEPENDS)
async def remove_from_team(caller: Account, body: AboutTeamMember, teams: Teams) -> TeamReply:
    """Take someone out of a team, as if they had left it."""
    return _reply(await teams.remove(caller, body), None)
