"""A program that tries out the variant named on its standard input, and says why if it cannot be hosted."""

import sys

from arena.games.conformance import ConformanceError, check_game
from arena.games.openspiel.game import UNSUITABLE, OpenSpiel
from arena.games.openspiel.loading import Unsuitable, load_rules

_MAX_MEMORY = 2 << 30


class _Untried(OpenSpiel, frozen=True):
    def __post_init__(self) -> None:
        pass


def find_fault(variant: str, players: int | None = None) -> str | None:
    try:
        load_rules(variant, players)
        check_game(_Untried(variant, players), games=1)
    except Unsuitable as error:
        return str(error)
    except ConformanceError as error:
        return f"it failed a trial game: {error}"
    except Exception as error:
        return f"OpenSpiel says: {error}"
    return None


def main() -> None:
    if sys.platform == "linux":
        import resource

        # A mistyped board size must not take all of the machine's memory.
        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    if fault := find_fault(sys.stdin.read(), int(sys.argv[1]) if sys.argv[1] else None):
        print("\n" + " ".join(fault.split())[:300].rstrip("."))
        sys.exit(UNSUITABLE)


if __name__ == "__main__":
    main()
