"""How a ladder's rebuild grows with its results, and what one more result costs afterwards."""

import random
import sys
import time
from collections.abc import Callable

from msgspec.structs import replace

from arena.model import Account, Entrant, Kind
from arena.ratings import Book, Details, Result, Seat, State, rule_set_class

SMALL, LARGE = 100_000, 1_000_000
MOST_GROWTH = 12
PLAYERS = [Entrant(Account(number, f"player{number}"), Kind.HUMAN) for number in range(1000)]
DETAILS = [
    Details(category=category, game=f"game{number}", genre=f"genre{number % 2}")
    for number, category in enumerate(("map", "duel", "rta"))
]


def simulate(count: int) -> list[Result]:
    """One every five minutes, so that the larger run differs only in its length."""
    rng = random.Random(0)
    results = []
    for number in range(count):
        one, other = rng.sample(PLAYERS, 2)
        score = float(rng.random() < 1 / (1 + 10 ** ((other.account.id - one.account.id) / 200)))
        seats = Seat(one, score, "Haven"), Seat(other, 1 - score, "Sylvan")
        results.append(Result(number, 1.5e9 + 300 * number, seats, rng.choice(DETAILS)))
    return results


def seconds(book: Book, change: Callable[[], object], now: float) -> float:
    """Processor time, so that a busy machine matters less."""
    began = time.process_time()
    change()
    book.standings(now)
    return time.process_time() - began


def measure(name: str, results: list[Result]) -> tuple[float, float, float]:
    """A rebuild, a new latest result, and a void 100 results back, each with the standings after it."""
    book, now = rule_set_class(name)().open_book(), results[-1].played_at
    *earlier, latest = results
    rebuild = seconds(book, lambda: list(map(book.add, earlier)), now)
    one_more = seconds(book, lambda: book.add(latest), now)
    void = seconds(book, lambda: book.replace(results[-100], replace(results[-100], state=State.VOIDED)), now)
    return rebuild, one_more, void


def main() -> None:
    results, passed = simulate(LARGE), True
    for name in sys.argv[1:] or ("opleague", "heroes", "nelfe"):
        small = sorted(measure(name, results[:SMALL])[0] for _ in range(3))[1]
        large, one_more, void = measure(name, results)
        passed &= large <= MOST_GROWTH * small and one_more < large / 100
        print(
            f"{name}: {SMALL:,} results {small:.1f} s, {LARGE:,} {large:.1f} s ({large / small:.1f}×); "
            f"then a latest result {one_more * 1000:.0f} ms, a recent void {void * 1000:.0f} ms",
            flush=True,
        )
    sys.exit(0 if passed else f"A rebuild grew more than {MOST_GROWTH}×, or a new result cost 1% of one.")


if __name__ == "__main__":
    main()
