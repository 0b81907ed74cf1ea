"""The CPU time and peak memory in which the commands refuse files that are too large, under a 2 GB cap.

Run it as `python benchmarks/refusals.py [WORD]`, where a word picks the cases that have it in their name.
"""

import io
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import repeat
from multiprocessing import Process
from pathlib import Path

import openpyxl
from openpyxl.xml.constants import ARC_SHARED_STRINGS as STRINGS
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

CAP = 2 << 30
MOST_SECONDS, MOST_MB = 2, 300
HEADER = "played_at,player1,player2,result,id,name"
STRINGS_TYPE = f'<Override PartName="/{STRINGS}" ContentType="{SHARED_STRINGS}"/>'
ROSTER = (
    "import sys, pathlib; from arena.service.roster.file import read_roster; "
    "sys.exit(str(read_roster(pathlib.Path(sys.argv[1]).read_bytes()).problems[0]))"
)
READERS = {
    "standings": ["-m", "arena", "standings", "--rules", "nelfe"],
    "import": ["-m", "arena", "import", "--league", "club"],
    "roster": ["-c", ROSTER],
    "bayeselo": ["-m", "bayeselo"],
}


def text(header: str, line: str, count: int) -> bytes:
    return (header + line * count).encode()


def workbook(rows: Iterable[str] = (), strings: Iterable[str] = ()) -> bytes:
    """A workbook with the header, and then this XML among its rows and its shared strings."""
    book, plain, packed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    header = "".join(f'<c t="inlineStr"><is><t>{heading}</t></is></c>' for heading in HEADER.split(","))
    book.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            part = source.read(name).decode().replace("<sheetData/>", "<sheetData></sheetData>")
            if "</sheetData>" in part:
                part = part.replace("</sheetData>", f"<row>{header}</row>{''.join(rows)}</sheetData>")
            if name != STRINGS:
                archive.writestr(name, part.replace("</Types>", STRINGS_TYPE + "</Types>"))
        archive.writestr(STRINGS, f'<sst xmlns="{SHEET_MAIN_NS}">{"".join(strings)}</sst>')
    return packed.getvalue()


def games(count: int) -> Iterable[str]:
    for row in range(2, count + 2):
        cells = zip("ABCD", (45000 + row % 999, row % 500, 500 + row % 7, row % 2), strict=True)
        yield (
            f'<row r="{row}">'
            + "".join(f'<c r="{at}{row}"><v>{value}</v></c>' for at, value in cells)
            + "</row>"
        )


ARENA = ("standings", "import", "roster")
CASES: dict[str, tuple[Callable[[], bytes], Iterable[str]]] = {
    "99 MB of commas in one line": (partial(text, "", ",", 99_000_000), READERS),
    "99 MB of commas under a header": (partial(text, HEADER + "\n", ",", 99_000_000), READERS),
    "99 MB of short lines of commas": (partial(text, HEADER + "\n", ",,\n", 33_000_000), ARENA),
    "99 MB of long lines of commas": (partial(text, "", "," * 99_999 + "\n", 990), READERS),
    "99 MB of empty rows, then a bad one": (
        lambda: text(HEADER + "\n", "," * 98 + "\n", 1_000_000) + b"x",
        ("standings", "import"),
    ),
    "99 MB of bad rows": (partial(text, HEADER + "\n", "x," * 49 + "\n", 1_000_000), READERS),
    "a million rows": (partial(text, HEADER + "\n", "2025-03-04,Ada,Bo,1-0,7,Al\n", 10**6), ARENA[1:]),
    "workbook: one endless row": (lambda: workbook(["<row>", "<c/>" * 20_000_000, "</row>"]), ARENA),
    "workbook: a far cell in each row": (
        lambda: workbook(repeat('<row><c r="GR1"><v>1</v></c></row>', 10**6)),
        ARENA,
    ),
    "workbook: millions of strings": (
        lambda: workbook(strings=repeat("<si><t>a</t></si>", 5 * 10**6)),
        ARENA,
    ),
    "workbook: a far row": (partial(workbook, ['<row r="999999999"><c><v>1</v></c></row>']), ARENA),
    "workbook: 300,000 rows": (lambda: workbook(games(300_000)), ARENA[1:]),
}


def write(path: Path, make: Callable[[], bytes]) -> None:
    path.write_bytes(make())


def measure(reader: str, path: Path) -> tuple[float, float, str]:
    """CPU seconds, peak MB, and the first line of the refusal, which is empty if there was none."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, *READERS[reader], path.name],
            cwd=path.parent,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=partial(resource.setrlimit, resource.RLIMIT_AS, (CAP, CAP)),
        )
        _, status, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        message = errors.readline().decode().strip()
    is_refusal = os.waitstatus_to_exitcode(status) == 1 and not message.startswith("Traceback")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, message if is_refusal else ""


def main(word: str = "") -> int:
    misses = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        for name, (make, readers) in CASES.items():
            if word not in name:
                continue
            # In a process of its own, since a child's peak memory starts at its parent's.
            writer = Process(target=write, args=(path, make))
            writer.start()
            writer.join()
            print(f"{name} ({path.stat().st_size / 1000:,.0f} kB)")
            for reader in readers:
                seconds, megabytes, message = measure(reader, path)
                misses += seconds > MOST_SECONDS or megabytes > MOST_MB or not message
                print(
                    f"  {reader:9} {seconds:5.2f} s {megabytes:5.0f} MB  {message[:90] or 'NOT REFUSED'}",
                    flush=True,
                )
    print(f"{misses} over {MOST_SECONDS} s or {MOST_MB} MB, or not refused")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
