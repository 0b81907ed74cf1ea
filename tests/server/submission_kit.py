"""What the tests of submissions share. They give each check's outcome themselves, so they need no runner."""

import io
import zipfile
from urllib.parse import urlencode

from arena.model import Account
from tests.stored_accounts import stored_login

API = "/api/v1/leagues/rbc"
SUBMISSIONS = API + "/submissions"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def submit(caller, code, expect=201, filename="bot.py", **query):
    content = code.encode() if isinstance(code, str) else code
    return await caller.post(f"{SUBMISSIONS}?{urlencode({'filename': filename, **query})}", content, expect)


def account_of(arena, name) -> Account:
    return stored_login(arena.engine, name).account


async def check(arena, name, number=None, *, passed=True, output="", league="rbc"):
    """End the check of that submission, by default the account's latest."""
    submissions, account = arena.node.owned[league].submissions, account_of(arena, name)
    submission = submissions.find(account, number or len(submissions.history(account)))
    submissions.record_check(submission, passed=passed, output=output)
    await arena.wait(0)


async def host(caller, code="# a bot"):
    """Make that code the bot's new version, and return its hash."""
    receipt = await submit(caller, code)
    await check(caller.arena, caller.name)
    return receipt["code"]


async def history(caller):
    """Each submission's state and version, oldest first."""
    return [(each["state"], each["version"]) for each in (await caller.get(SUBMISSIONS))["submissions"][::-1]]
