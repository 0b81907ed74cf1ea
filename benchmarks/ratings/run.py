"""bayeselo beside its peers on the same games, in CPU seconds. Prints Markdown tables.

The original program is looked for on PATH as `bayeselo-original`, and Ordo as `ordo`. choix and evalica
come with the `benchmarks` extra. A missing peer leaves its column empty.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
# An installed package has its bytecode compiled, and idle BLAS threads would count as work.
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"}
RECIPE = "readpgn {}\nelo\nmm\nexactdist\nratings\nx\nx\n"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float = 0
    gave_up: bool = False


def process(command: Sequence[str | Path], script: str = "") -> Cost:
    """The best of five runs, or of as many as start within ten seconds."""
    costs: list[Cost] = []
    while len(costs) < 5 and sum(cost.seconds for cost in costs) < 10:
        with tempfile.TemporaryFile() as stdin:
            stdin.write(script.encode())
            stdin.seek(0)
            quiet = subprocess.DEVNULL
            child = subprocess.Popen(command, stdin=stdin, stdout=quiet, stderr=quiet, env=ENVIRONMENT)
            _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        bytes_per_unit = 1 if sys.platform == "darwin" else 1024
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 1e6))
    return min(costs)


def ours(path: Path, *flags: str) -> Cost:
    return process([sys.executable, "-m", "bayeselo", path, *flags])


def original(path: Path) -> Cost | None:
    return process(["bayeselo-original"], RECIPE.format(path)) if shutil.which("bayeselo-original") else None


def ordo(path: Path) -> Cost | None:
    return process(["ordo", "-q", "-p", path, "-o", os.devnull]) if shutil.which("ordo") else None


def fits(library: str, size: str, limit: int) -> dict[str, Cost]:
    if not find_spec(library):
        return {}
    command = [sys.executable, str(HERE / "fits.py"), library, size, str(limit)]
    output = subprocess.run(command, env=ENVIRONMENT, stdout=subprocess.PIPE, check=False)
    if output.returncode == -signal.SIGPROF:
        return {"fit": Cost(limit, gave_up=True)}
    output.check_returncode()
    return {measure: Cost(seconds) for measure, seconds in json.loads(output.stdout).items()}


def written(pool: str, folder: Path) -> Path:
    """Made in another process, because a child's peak memory counts from its parent's."""
    path = folder / "games.pgn"
    subprocess.run([sys.executable, HERE / "pools.py", pool, path], check=True)
    return path


def beside(theirs: Cost | None, own: Cost) -> str:
    if theirs is None:
        return ""
    over = "over " if theirs.gave_up else ""
    return f"{over}{theirs.seconds:.3g} ({over}{theirs.seconds / own.seconds:.3g}×)"


def measure_pool(size: str, folder: Path, limit: int) -> dict[str, str]:
    path = written(size, folder)
    whole, own = ours(path), fits("bayeselo", size, limit)
    return {
        "**Whole process, exact intervals**": f"**{whole.seconds:.3g}**",
        "The original, exact intervals": beside(original(path), whole),
        "Ordo, no intervals": beside(ordo(path), whole),
        "Our peak memory, MB": f"{whole.megabytes:.0f}",
        "Ours with covariance intervals": f"{ours(path, '--intervals', 'covariance').seconds:.3g}",
        "**Fit alone, from arrays**": f"**{own['arrays'].seconds:.3g}**",
        "evalica": beside(fits("evalica", size, limit).get("fit"), own["arrays"]),
        "choix": beside(fits("choix", size, limit).get("fit"), own["arrays"]),
        "Ours from a list of tuples": f"{own['tuples'].seconds:.3g}",
        "**Update after one game**": f"**{own['update'].seconds:.3g}**",
        "Our cold fit from arrays": beside(own["arrays"], own["update"]),
        "Our cold fit from counted games": beside(own["counted"], own["update"]),
    }


def measure_text(pool: str, folder: Path) -> dict[str, str]:
    path = written(pool, folder)
    whole = ours(path)
    return {
        "File, MB": f"{path.stat().st_size / 1e6:.0f}",
        "**Whole process**": f"**{whole.seconds:.3g}**",
        "Ordo": beside(ordo(path), whole),
        "Our peak memory, MB": f"{whole.megabytes:.0f}",
    }


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| CPU seconds |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(column[row] for column in columns.values()), "|")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", choices=["S", "M", "L"], default=["S", "M", "L"])
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds after which a library is stopped")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.sizes:
            print_table({size: measure_pool(size, Path(folder), options.limit) for size in options.sizes})
        print_table({pool: measure_text(pool, Path(folder)) for pool in ("moves", "comments")})


if __name__ == "__main__":
    main()
