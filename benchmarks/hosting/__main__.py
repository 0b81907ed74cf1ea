"""Run it from the project's folder, on a quiet machine: python -m benchmarks.hosting"""

import sys

import click

from benchmarks.hosting import crowd, game_cost, neighbour

_PARTS = {"cost": game_cost.measure, "crowd": crowd.measure, "neighbour": neighbour.measure}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
def main(parts: tuple[str, ...]) -> None:
    """Measures hosted bots against their baselines. Exits with 1 if a target is missed."""
    missed = [target for part in parts or _PARTS for target, is_met in _PARTS[part]().items() if not is_met]
    print(f"Missed: {'; '.join(missed)}" if missed else "Every target is met.")
    sys.exit(bool(missed))


main()
