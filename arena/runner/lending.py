"""Shares a runner's cores among the leagues, which may be on different nodes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from arena.hosting.messages import Lend, Needs, Recall, RunnerMessage

_TURN_SECONDS = 10
"""How long a busy league keeps cores that another needs just as much. Its games on them are played out."""


class Borrower(Protocol):
    """A league, as the lender sees it."""

    league: str
    needs: Needs

    @property
    def busy_cores(self) -> Collection[int]: ...

    def send(self, message: RunnerMessage) -> None: ...


@dataclass(eq=False, slots=True)
class _Bundle:
    """Enough cores for one game. Two leagues that each had half of that would both wait for ever."""

    cores: list[int]
    meant_for: Borrower | None = None
    whole_since: float | None = None

    def is_needed_by(self, borrower: Borrower) -> bool:
        """Whether a game of that league is paused on it."""
        return not set(borrower.needs.paused_on).isdisjoint(self.cores)


class CoreLender:
    """Decides which league each core is lent to, and recalls those that another has a better claim to."""

    def __init__(self, slots: dict[int, int], now: Callable[[], float]) -> None:
        self.slots = slots
        self.is_draining = False
        self._now = now
        self._borrowers: list[Borrower] = []
        """Whoever has gone longest without being given a bundle comes first."""
        self._holders: dict[int, Borrower] = {}
        self._recalled: dict[int, bool] = {}
        """Each with whether that was urgent."""
        self._size = 0
        self._bundles: list[_Bundle] = []

    @property
    def has_lent(self) -> bool:
        return bool(self._holders)

    def follow(self, borrower: Borrower) -> None:
        """Take up a league's needs."""
        if borrower not in self._borrowers:
            self._borrowers.insert(0, borrower)
        self.balance()

    def remove(self, borrower: Borrower) -> None:
        if borrower in self._borrowers:
            self._borrowers.remove(borrower)
        self.take_back(borrower, self.slots)

    def drain(self) -> None:
        """From now on, lend only what paused games need in order to finish."""
        self.is_draining = True
        self._recalled.clear()  # The leagues forget their recalls too.

    def take_back(self, borrower: Borrower, cores: Iterable[int]) -> None:
        for core in cores:
            if self._holders.get(core) is borrower:
                del self._holders[core]
                self._recalled.pop(core, None)
        self.balance()

    def balance(self) -> None:
        """Call it every second or so too."""
        fitting = [each for each in self._borrowers if each.needs.cores <= len(self.slots)]
        if self.is_draining:
            self._lend_to_paused_games()
        if self.is_draining or not fitting:
            return
        self._cut_bundles(max(each.needs.cores for each in fitting))
        for bundle in self._bundles:
            if bundle.meant_for not in fitting:
                self._mean(bundle, fitting[0])
        for borrower in fitting:
            while borrower.needs.is_waiting and (found := self._bundle_for(borrower)):
                self._mean(found, borrower)
        for bundle in self._bundles:
            assert bundle.meant_for is not None
            is_whole = self._move(bundle.cores, bundle.meant_for, is_urgent=bundle.meant_for.needs.is_urgent)
            if is_whole and bundle.whole_since is None:
                bundle.whole_since = self._now()

    def _lend_to_paused_games(self) -> None:
        """Give each idle core to the first league that needs it. By name, so that all runners agree."""
        taken = {core for each in self._borrowers for core in each.busy_cores}
        for borrower in sorted(self._borrowers, key=lambda each: each.league):
            cores = [core for core in borrower.needs.paused_on if core not in taken]
            self._move(cores, borrower, is_urgent=True)
            taken.update(cores)

    def _cut_bundles(self, bot_cores: int) -> None:
        size = bot_cores * (1 if min(self.slots.values()) > 1 else 2)
        if size != self._size:
            self._size, cores = size, list(self.slots)
            count = max(1, len(cores) // size)
            self._bundles = [_Bundle(cores[at * size : (at + 1) * size]) for at in range(count)]
            self._bundles[-1].cores += cores[count * size :]

    def _bundle_for(self, borrower: Borrower) -> _Bundle | None:
        """Another league's bundle that this one has a better claim to, and an idle one if there is any."""
        counts = Counter(bundle.meant_for for bundle in self._bundles)

        def may_take(bundle: _Bundle) -> bool:
            assert bundle.meant_for is not None
            lead = counts[bundle.meant_for] - counts[borrower]
            has_had_turn = (
                bundle.whole_since is not None and self._now() >= bundle.whole_since + _TURN_SECONDS
            )
            is_needed = bundle.is_needed_by(borrower)
            is_its_turn = has_had_turn and bundle.meant_for is not borrower and (lead == 1 or is_needed)
            return not bundle.meant_for.needs.is_waiting or lead > 1 or is_its_turn

        def cost(bundle: _Bundle) -> tuple[bool, int]:
            assert bundle.meant_for is not None
            return bundle.is_needed_by(bundle.meant_for), len(busy.intersection(bundle.cores))

        busy = {core for each in self._borrowers for core in each.busy_cores}
        return min(filter(may_take, self._bundles), key=cost, default=None)

    def _mean(self, bundle: _Bundle, borrower: Borrower) -> None:
        bundle.meant_for, bundle.whole_since = borrower, None
        self._borrowers.remove(borrower)
        self._borrowers.append(borrower)

    def _move(self, cores: Sequence[int], borrower: Borrower, *, is_urgent: bool) -> bool:
        """Lend those of the cores that are free, and recall the rest. Returns whether it has them all."""
        if free := [core for core in cores if core not in self._holders]:
            self._holders |= dict.fromkeys(free, borrower)
            borrower.send(Lend({core: self.slots[core] for core in free}))
        away = [core for core in cores if self._holders[core] is not borrower]
        news = [core for core in away if self._recalled.get(core) != is_urgent]
        self._recalled |= dict.fromkeys(news, is_urgent)
        for holder in {self._holders[core] for core in news}:
            holder.send(Recall([core for core in news if self._holders[core] is holder], is_urgent))
        return not away
