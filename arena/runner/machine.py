"""What all of a runner's leagues and jobs share."""

import math
from dataclasses import dataclass
from pathlib import Path

from arena.runner.build_cache import BuildCache
from arena.runner.lending import CoreLender
from arena.runner.sandboxes import Sandboxes
from arena.runner.server_api import RunnerApi


@dataclass(slots=True)
class Machine:
    name: str
    folder: Path
    api: RunnerApi
    sandboxes: Sandboxes
    builds: BuildCache
    lender: CoreLender
    signalled_at: float = -math.inf
    """When it was told to stop, by the event loop's clock."""
