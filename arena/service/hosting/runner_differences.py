"""Says how a runner's environment differs from the one that its league uses."""

from arena.hosting.messages import Installed

_MOST_NAMED = 10


def differences(own: Installed, league: Installed) -> list[str]:
    """A sentence for each difference, or for the first few of many."""
    here, there = _contents(own), _contents(league)
    found = [
        f"{name} is {here.get(name, 'missing')} here, and {there.get(name, 'missing')} on the others."
        for name in there | here
        if here.get(name) != there.get(name)
    ]
    more = len(found) - _MOST_NAMED
    return found[:_MOST_NAMED] + ([f"There are {more} more differences."] if more > 0 else [])


def _contents(installed: Installed) -> dict[str, str]:
    packages = {f"The package {name}": version for name, version in installed.packages.items()}
    programs = {f"The program {name}": "installed" for name in sorted(installed.programs)}
    folder = "writable" if installed.has_overlays else "read-only for want of overlayfs"
    return {"Python": installed.python, "A bot's folder": folder} | packages | programs
