"""The source of ranked games."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from arena.matchmaking import PairHistory
from arena.matchmaking.allocation import DueGame, places_for
from arena.matchmaking.capacity import Capacity, Demand, Place
from arena.matchmaking.history import Lineup
from arena.matchmaking.information import NO_STRENGTHS, Strength, Strengths
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind, Origin
from arena.ratings import Standings
from arena.service.context import LeagueContext
from arena.service.hosting.hosted_games import HostedGames
from arena.service.metrics import WAIT_SECONDS
from arena.service.play.players import Player, Players
from arena.service.scheduling.seating import Seating
from arena.service.timekeeper import Alarm

_LONGEST_WAIT_FOR_CORES = 600


class Ladder:
    """Keeps the queue of players that want a ranked game, and pairs them.

    Only pairs with a member that has changed are looked at, which keeps the work for one result in
    proportion to the players, and not to the pairs.
    """

    origin = Origin.LADDER

    def __init__(
        self,
        context: LeagueContext,
        players: Players,
        pairs: PairHistory,
        seating: Seating,
        hosted: HostedGames,
    ) -> None:
        self._context = context
        self._now = context.timekeeper.now
        self._players = players
        self._pairs = pairs
        self._seating = seating
        self._hosted = hosted
        self._strengths = NO_STRENGTHS
        self._present: dict[Player, Entrant] = {}
        """Those who can be given ranked games, now or when a slot is free."""
        self._queue: dict[Player, Seeker] = {}
        self._free_slots: dict[Player, int] = {}
        """What earlier sources left to each when clients were last paired."""
        self._has_anyone_left = False
        self._changed: set[Player] = set()
        self._may_need_cores: set[Player] = set()
        """Those that have changed, and have not since been found to have no game with a hosted side."""
        self._waiting: set[Player] = set()
        """The remote bots that keep a slot free for a game that waits for cores."""
        self._started_at: dict[Player, float] = {}
        self._due: dict[Player, float] = {}
        """The date on which each player's pause or limit ends, or its next rematch falls due."""
        self._alarm = Alarm(context.timekeeper, self._mark_those_due)

    def use_ratings(self, standings: Standings) -> None:
        """Choose opponents by these ratings from now on."""
        known = standings.estimates.items()
        self._strengths = Strengths(
            {who: Strength.from_bound(each.elo, each.bound) for who, each in known if each.elo is not None}
        )

    def waiting_for_cores(self) -> list[Player]:
        """The hosted bots that hold no slot and may have a game due, in the order of the queue."""
        hosted = (each for each in self._by_share(self._queue) if each.hosted and not each.hosted_games)
        return [each for each in hosted if each in self._may_need_cores]

    def is_within_share(self, player: Player, opponent: Account) -> bool:
        """Whether the opponent may have another of the player's slots, or of the runners' if it is hosted."""
        if player.hosted:
            return opponent in self._hosted.within_share({opponent, *(each.account for each in self._queue)})
        seeker = self._seeker(player)
        return player not in self._present or self._matchmaker.is_within_share(seeker, opponent)

    def follow(self, players: Collection[Player]) -> None:
        """Bring the players' places in the queue up to date."""
        now, is_open = self._now(), self._context.starts_games
        self._changed.update(players)
        self._may_need_cores.update(players)
        for player in players:
            player.conduct = player.conduct.capped(self._context.league.schedule, now)
            if is_open and player.is_ranked and player.takes_games and not player.conduct.is_paused(now):
                self._present[player] = player.entrant
            elif self._present.pop(player, None):
                self._has_anyone_left = True
            if player in self._present and player.free_ranked_slots:
                self._queue[player] = self._seeker(player)
            else:
                self._queue.pop(player, None)

    def due_games(self, capacity: Capacity) -> Iterator[DueGame[None] | Demand]:
        if self._has_anyone_left:
            self._has_anyone_left = False
            self._release(self._queue)
        changed = set(self._changed)
        yield from self._games_with_hosted_bots(capacity)
        while lineups := self._pair_clients(capacity):
            yield from map(self._due_game, lineups)
            paired = {self._players.behind(entrant) for lineup in lineups for entrant in lineup}
            changed |= paired
            self._release(paired & self._queue.keys())
        if gathered := self._gathered(capacity):
            yield Demand(self.origin, {each[:2]: 1 for each in gathered if not capacity.is_hosted(each)})
        self._due |= {player: self._next_due(player) for player in changed}
        if changed:
            self._alarm.set_for_date(min(self._due.values()))

    def start(self, due: DueGame[None], places: Sequence[Place]) -> None:
        now = self._now()
        self._seating.start(due, places, self._pairs.next_opening(due.lineup), self._context.league.hosting)
        for player in map(self._players.behind, due.lineup):
            if player.kind is Kind.HUMAN and player.client:
                player.client.ranked = False
            self._started_at[player] = now
            waited = now - self._queue.pop(player).waiting_since
            WAIT_SECONDS.labels(self._context.league.name).observe(waited)

    @property
    def _matchmaker(self) -> Matchmaker:
        league, present = self._context.league, self._present.values()
        return Matchmaker(self._pairs, league.schedule, self._now(), self._strengths, present, league.sides)

    def _seeker(self, player: Player) -> Seeker:
        now, listed = self._now(), self._queue.get(player)
        since = min(now, listed.waiting_since) if listed else now
        return Seeker(player.entrant, player.free_ranked_slots, since, player.share, player.slots_held)

    def _pair_clients(self, capacity: Capacity) -> list[Lineup]:
        """The games between people and remote bots, in order of service."""
        seekers = {each: seeker for each, seeker in self._seekers(capacity).items() if not each.hosted}
        before, self._free_slots = self._free_slots, {each: its.free_slots for each, its in seekers.items()}
        gained = (each for each, slots in self._free_slots.items() if slots > before.get(each, 0))
        changed, self._changed = {each.entrant for each in (*self._changed, *gained)}, set()
        return self._matchmaker.pair(seekers.values(), changed)

    def _gathered(self, capacity: Capacity) -> list[Entrant]:
        """Those who keep their slots from challenges, while they wait for the rest of a lineup."""
        matchmaker = self._matchmaker
        if not matchmaker.may_lack_players(each.entrant for each in self._free_slots):
            return []
        # A player whose own challenge is waiting for these very slots would never come.
        coming = [
            entrant
            for player, entrant in self._present.items()
            if not any(slot.is_sent and not slot.game.referee.started for slot in player.slots.values())
        ]
        return matchmaker.gathered(self._seekers(capacity).values(), coming)

    def _games_with_hosted_bots(self, capacity: Capacity) -> Iterator[DueGame[None] | Demand]:
        """They go by the accounts' shares of the runners, until one with clients and one without wait."""
        kinds, waiting = {False, True}, set[Player]()
        while kinds and (lineup := self._next_for_cores(capacity, kinds)):
            due = self._due_game(lineup)
            demand = due.demand(capacity)
            if places_for(demand, capacity) is not None:
                yield due
                continue
            patient = set(filter(self._waits_for_cores, self._clients_in(lineup)))
            waiting |= patient
            yield due if patient else demand._replace(slots=dict.fromkeys(demand.slots, 0))
            kinds = kinds - {bool(demand.slots)} if capacity.has_free_cores else set()
        self._waiting = waiting

    def _next_for_cores(self, capacity: Capacity, kinds: Collection[bool]) -> Lineup | None:
        """The first game for the queue with a hosted bot, and with clients or none, as `kinds` allows."""
        if not (self._may_need_cores and any(each.hosted for each in self._queue)):
            return None
        seekers = self._seekers(capacity)
        within_share = self._hosted.within_share({each.account for each in seekers})
        queue = [each for each in self._by_share(seekers) if each.hosted or True in kinds]
        seekers = {each: seekers[each] for each in queue}
        hosted, clients = [each for each in queue if each.hosted], [each for each in queue if not each.hosted]
        may_lack_players = self._matchmaker.may_lack_players(each.entrant for each in queue)
        for player in filter(self._may_need_cores.__contains__, queue):
            others = hosted if not player.hosted else queue if False in kinds else clients
            # Nobody knows how long a client that is over its share would keep more cores.
            lineup = (
                self._best(player, (each for each in others if each.account in within_share), seekers)
                or self._best(player, (each for each in others if each.hosted), seekers)
                or self._best(player, others, seekers)
                # Two clients may need hosted bots for the other sides.
                or (None if player.hosted else self._best(player, clients, seekers))
            )
            seated = self._clients_in(lineup or ())
            if not lineup or len(seated) == len(lineup) or bool(seated) not in kinds:
                # Anyone who is out of the queue for now is looked at again on coming back.
                if len(kinds) > 1 and not may_lack_players:
                    self._may_need_cores.remove(player)
                continue
            if not (seated and self._waiting.isdisjoint(seated) and capacity.has_free_cores):
                return lineup
            # A client plays a hosted bot only if no client that is free would tell more about it.
            bots = [each for each in map(self._players.behind, lineup) if each.hosted]
            return self._best(seated[0] if player.hosted else player, [*bots, *clients], seekers) or lineup
        return None

    def _clients_in(self, lineup: Lineup) -> list[Player]:
        return [each for each in map(self._players.behind, lineup) if not each.hosted]

    def _waits_for_cores(self, player: Player) -> bool:
        """A remote bot keeps a slot free for no longer than it last played, and not while a person waits."""
        since = self._queue[player].waiting_since
        patience = min(since - self._started_at.get(player, since), _LONGEST_WAIT_FOR_CORES)
        return self._now() < since + patience and all(each.kind is Kind.BOT for each in self._queue)

    def _seekers(self, capacity: Capacity) -> dict[Player, Seeker]:
        """The queue, with the slots that earlier games have left."""
        seekers = {}
        for player, seeker in self._queue.items():
            if (free := capacity.free_slots(seeker.entrant, self.origin)) >= seeker.free_slots:
                seekers[player] = seeker
            elif free:
                seekers[player] = seeker._replace(free_slots=free)
            if free < seeker.free_slots:
                self._may_need_cores.add(player)
        return seekers

    def _by_share(self, players: Iterable[Player]) -> list[Player]:
        return sorted(players, key=lambda player: self._hosted.shares.place(player.account))

    def _best(
        self, player: Player, opponents: Iterable[Player], seekers: dict[Player, Seeker]
    ) -> Lineup | None:
        return self._matchmaker.pair_one(
            seekers[player], (seekers[each] for each in opponents), seekers.values()
        )

    def _due_game(self, lineup: Lineup) -> DueGame[None]:
        return DueGame(lineup, self.origin, self._context.league.terms, None)

    def _release(self, players: Iterable[Player]) -> None:
        """Look again at those of them whose share no longer binds."""
        matchmaker = self._matchmaker
        self.follow([player for player in players if matchmaker.is_released(self._queue[player])])

    def _next_due(self, player: Player) -> float:
        now = self._now()
        if player.conduct.is_paused(now):
            return player.conduct.paused_until or now
        others = (seeker.entrant for seeker in self._queue.values()) if player in self._queue else ()
        return self._matchmaker.next_rematch(player.entrant, others)

    def _mark_those_due(self) -> None:
        now = self._now()
        self._players.mark(*(player for player, due in self._due.items() if due <= now))
