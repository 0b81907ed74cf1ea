"""The program of a build's first process: run the command in a copy of the folder, and send back a zip."""

import os
import shutil
import subprocess
import time
import zipfile
from pathlib import Path

from arena_client.sandbox.inside import own_packages
from arena_client.sandbox.layout import BOT, LINK_DESCRIPTOR, SOURCE


def run(command: str) -> int:
    now = time.time()

    def copy(source: str, target: str) -> None:
        shutil.copy(source, target)
        # Binaries are made the older, so that `make` replaces those that came from the author's machine.
        with Path(target).open("rb") as file:
            modified = now - (120 if b"\0" in file.read(512) else 60)
        os.utime(target, (modified, modified))

    shutil.copytree(SOURCE, BOT, copy_function=copy, dirs_exist_ok=True)
    own_packages.offer_to_programs()
    if status := subprocess.call(["/bin/sh", "-c", command]):
        return status if status > 0 else 128 - status
    with (
        os.fdopen(LINK_DESCRIPTOR, "wb") as link,
        zipfile.ZipFile(link, "w", strict_timestamps=False) as product,
    ):
        for folder, _, names in os.walk(BOT):
            for file in (Path(folder, name) for name in names):
                if file.is_file():  # A link to a file becomes a copy.
                    product.write(file, file.relative_to(BOT))
    return 0
