"""A finished game, with all that is needed to play it through again."""

from msgspec import Struct

from arena.games import Played, Record
from arena.model import Account, Ending, Entrant, Kind, Origin, ScheduledGame, Side, sides_of
from arena.model.time_control import TimeControl, parse_clock
from arena.referee import Event, Referee, Terms, Verb
from arena.referee.log import with_digest
from arena_client.processes.preparation import Preparation

Opening = tuple[str, ...]


class SavedGame(Struct, frozen=True, tag="game", omit_defaults=True):
    number: int
    names: tuple[str, ...]
    """By side, as are `clocks` and `preparations`."""
    clocks: tuple[str, ...]
    actions: list[Played]
    ending: Ending
    started_at: float = 0.0
    opening_length: int = 0
    preparations: tuple[Preparation, ...] = ()
    key: tuple[int, ...] = ()
    """Its `GameKey`, in a tournament."""
    digest: int | None = None
    absent: tuple[Side, ...] = ()
    """The sides whose bots a tournament could not start."""

    @property
    def sides(self) -> tuple[Side, ...]:
        return sides_of(len(self.names))

    @property
    def scheduled(self) -> ScheduledGame:
        entrants = tuple(Entrant(Account(side, self.names[side]), Kind.BOT) for side in self.sides)
        return ScheduledGame("game", self.number, Origin.CHALLENGE, self.started_at, entrants)

    @property
    def opening(self) -> Opening:
        return tuple(played.action for played in self.actions[: self.opening_length])

    @property
    def controls(self) -> list[TimeControl | None]:
        return [*map(parse_clock, self.clocks)]

    @property
    def record(self) -> Record:
        odds = self.clocks if len(set(self.controls)) > 1 else ()
        return Record(
            self.scheduled, self.clocks[0], self.actions, self.ending, odds=odds, digest=self.digest
        )

    @property
    def log(self) -> list[Event]:
        """The events from which a referee restores the game."""
        events = [Event(Verb.DEAL if played.side is None else Verb.ACT, *played) for played in self.actions]
        dealt = next((place for place, event in enumerate(events) if event.side is not None), len(events))
        readies = [Event(Verb.READY, side) for side in self.sides]
        return with_digest([*events[:dealt], *readies, *events[dealt:]], self.digest)

    def chosen_by(self, side: Side) -> list[str]:
        """The side's actions, without those that the referee played, in no time, once it was out."""
        own = [played for played in self.actions if played.side is side]
        while side in self.ending.out and own and not own[-1].seconds:
            own.pop()
        return [played.action for played in own]

    def check(self, terms: Terms) -> None:
        """Raises ReplayError unless today's rules give the game that was played."""
        Referee(*terms).review(self.log, self.ending)
