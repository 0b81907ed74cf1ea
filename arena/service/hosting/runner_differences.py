"""Words for admins on how one runner's software differs from the others', and from what bots need."""

from collections.abc import Iterator, Sequence

from arena.runner_messages import Installed
from arena.service.hosting.runner import ConnectedRunner
from arena.service.hosting.submissions import Submission

_MOST_NAMED = 10


def differences(
    runner: ConnectedRunner, runners: Sequence[ConnectedRunner], hosted: Sequence[Submission]
) -> Iterator[str]:
    if runner.installed is None:
        return
    for need in sorted({need for each in hosted for need in each.needs} - runner.software):
        bots = sorted(each.account.name for each in hosted if need in each.needs)
        yield f"It lacks the {need}, so it is not given {_some(bots)}."
    own = _versions(runner.installed)
    others = {pair for each in runners if each.installed for pair in _versions(each.installed).items()}
    unlike = [
        f"{name} {version} ({f'here {own[name]}' if name in own else 'missing here'})"
        for name, version in sorted(others - own.items())
    ]
    if unlike:
        yield f"Other runners have {_some(unlike)}."


def _versions(installed: Installed) -> dict[str, str]:
    return installed.packages | {"Python": installed.python}


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
