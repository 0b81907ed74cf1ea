"""Keeps remote programs from playing as a hosted version. Each version of a bot is hosted or remote."""

from dataclasses import dataclass

from arena.accounts.fields import is_the_servers
from arena.hosting.settings import BotPlace
from arena.model import Kind, NotRemote
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.play.players import Player


@dataclass(eq=False)
class RemoteBotPolicy:
    """Says whether a remote client may play as an account's bot."""

    _context: LeagueContext
    _submissions: Submissions

    def why_refused(self, player: Player, *, new_version: bool = False) -> str | None:
        league, name = self._context.league, player.account.name
        if player.kind is not Kind.BOT or is_the_servers(name):
            return None
        if league.bots is BotPlace.HOSTED:
            return (
                f"The league {league.name} runs its bots itself, so they cannot connect."
                " Hand yours in on its Submissions page, or with: arena-bot submit"
            )
        if not new_version and self._submissions.current(player.account):
            return (
                f"Version {player.version} of {name} is hosted, and plays without you. To play from your own"
                " machine instead, connect as a new version, which stops the hosted one."
            )
        is_open = any(each.is_open for each in self._submissions.history(player.account))
        if league.bots is BotPlace.BOTH and is_open and (new_version or not player.version):
            # Or the older submission would replace the newer version.
            return (
                f"A submission of {name} has yet to be accepted or rejected. Start a new version after that."
            )
        return None

    def check(self, player: Player, *, new_version: bool = False) -> None:
        if why := self.why_refused(player, new_version=new_version):
            raise NotRemote(why)

    def was_hosted(self, player: Player) -> bool:
        """Whether its version is a submission's, as it may be in a league that hosts no more."""
        return self._submissions.behind(player.entrant) is not None
