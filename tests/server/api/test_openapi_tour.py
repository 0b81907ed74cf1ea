"""A tour of every operation on a populated server, with each reply checked against the document."""

import json
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, urlencode

import aiohttp
import msgspec
from jsonschema import Draft202012Validator
from yarl import URL

from arena.results_file.reader import parse_results
from arena.service.admin.league_controls import SPECTATORS_LAG_SECONDS
from arena.settings.server import SignInSettings
from arena.store.database import locate
from arena.web.api.openapi import document
from arena.web.http.bridge import in_asyncio
from tests.mail_server import MailServer
from tests.server.clients import Caller
from tests.server.harness import Arena, eventually
from tests.server.mail_kit import deliver, set_up_mail
from tests.server.reporters import enrol
from tests.server.runner_kit import hand_in
from tests.server.submission_kit import zipped

PATIENT = {"games_to_list": 1, "rush_games": 1, "clock": "none", "take_seconds": 9999, "ready_seconds": 9999}
LEAGUES = {
    "rbc": PATIENT,
    "chess": {**PATIENT, "game": "chess"},
    "opleague": {"rules": "opleague", "games_to_list": 1},
    "heroes": {"rules": "heroes", "games_to_list": 1, "faction_wins": 1},
    "nelfe": {"rules": "nelfe", "ranked_games": {"Pong": "sports"}},
    "apart": {"game": "none", "rules": "bayeselo", "games_to_list": 1},
    "club": {"members": "code", "bots": "both"},
}
RESULTS = b"played_at,player1,player2,result\n2025-03-01 10:00,bob,newcomer,1-0\n"
OPERATIONS = {
    operation["operationId"]: {**operation, "method": method.upper(), "path": path}
    for path, methods in document()["paths"].items()
    for method, operation in methods.items()
}


def resolved(node, *, closed=False):
    """With no references left. In a `closed` schema a field that is not described is an error."""
    if isinstance(node, list):
        return [resolved(each, closed=closed) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        *_, section, name = node["$ref"].split("/")
        return resolved(document()["components"][section][name], closed=closed)
    node = {key: resolved(value, closed=closed) for key, value in node.items()}
    return {"additionalProperties": False, **node} if closed and "properties" in node else node


def body_schema(name):
    content = OPERATIONS[name].get("requestBody", {}).get("content", {})
    return resolved(content.get("application/json", {}).get("schema"))


@cache
def reply_validator(name, status, media_type):
    responses = OPERATIONS[name]["responses"]
    assert status >= 400 or str(status) in responses, f"{name} does not list {status}"
    content = resolved(responses.get(str(status), responses["default"]), closed=True)["content"]
    assert media_type in content, f"{name} answered {status} with {media_type}"
    schema = content[media_type].get("schema")
    return schema and Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)


class Call(NamedTuple):
    name: str
    caller: object
    parameters: dict
    body: object = None

    @property
    def target(self):
        path = OPERATIONS[self.name]["path"]
        texts = {
            key: value if isinstance(value, bytes) else str(value) for key, value in self.parameters.items()
        }
        query = urlencode({key: text for key, text in texts.items() if f"{{{key}}}" not in path})
        texts.setdefault("tournament", "final")
        texts.setdefault("sha256", "0")
        return path.format_map({key: quote(text, safe="") for key, text in texts.items()}) + f"?{query}"


class Reply(NamedTuple):
    status: int
    media_type: str
    content: bytes


class Api:
    def __init__(self, arena, session):
        self.arena = arena
        self.succeeded = []
        self._session = session

    async def fetch(self, method, target, headers, data=None):
        async def exchange():
            url = URL(self.arena.url + target, encoded=True)
            async with self._session.request(
                method, url, headers=headers, data=data, allow_redirects=False
            ) as response:
                return Reply(response.status, response.content_type, await response.read())

        return await in_asyncio(exchange())

    async def send(self, call):
        data = call.body if isinstance(call.body, bytes | None) else json.dumps(call.body)
        return await self.fetch(OPERATIONS[call.name]["method"], call.target, call.caller.headers, data)

    def check(self, call, reply):
        if validator := reply_validator(call.name, reply.status, reply.media_type):
            validator.validate(json.loads(reply.content))

    async def __call__(self, name, /, caller=None, body=None, expect=(200, 201), **parameters):
        call = Call(name, caller or self.arena.anyone, parameters, body)
        reply = await self.send(call)
        assert reply.status in expect, (call, reply)
        self.check(call, reply)
        if reply.status < 300:
            self.succeeded.append(call)
            if schema := body_schema(name):
                Draft202012Validator(schema).validate(body or {})
        return json.loads(reply.content) if reply.media_type == "application/json" else reply.content


@asynccontextmanager
async def serving(database, nursery):
    async def open_session():
        return aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), max_field_size=1 << 16)

    arena = Arena(locate(None, database), nursery, LEAGUES)
    await arena.start()
    session = await in_asyncio(open_session())
    try:
        yield Api(arena, session)
    finally:
        await arena.stop()
        await in_asyncio(session.close())


async def tour(api):
    """Returns a player and an admin."""
    bob, cy, ann, boss = await enrol(api.arena, "bob", "cy", "ann", "boss")
    await api("getHealth")
    await api("getOpenApi")
    await api("listLeagues")
    await api("getLeague", league="rbc")
    await _accounts(api, ann)
    await _teams(api, ann, *await enrol(api.arena, "mate"))
    for league in ("rbc", "chess"):
        await _refereed(api, league, ann, bob)
    await api("downloadPgn", league="chess")
    await _reported(api, ann, bob, cy, boss)
    await _organised(api, ann, bob, boss)
    await _tournaments(api, ann, boss)
    await _administered(api, boss)
    await _members(api, boss, ann)
    await _runners(api, boss)
    await _submissions(api, boss, ann)
    await _grades(api, boss, ann)
    for league in (name for name in LEAGUES if name not in ("apart", "club")):
        await _published(api, league, ann, boss)
    await api("getServerLog", boss, before=1000)
    return ann, boss


async def _accounts(api, ann):
    await api(
        "register", body={"username": "dee", "password": "password", "email": "", "affiliation": "Mars"}
    )
    await api("register", body={"username": "dee", "password": "password"}, expect=[409])
    token = await api("createToken", ann, {"label": "laptop"})
    await api("listTokens", ann)
    await api("revokeToken", ann, id=token["id"])
    # Neither operation asks the provider anything.
    provider = SignInSettings(api.arena.url, "arena")
    api.arena.node.settings = replace(api.arena.node.settings, sign_in=provider)
    asked = await api("askLogin", body={"username": "ann"})
    await api("collectLogin", body={"secret": asked["secret"]})


async def _teams(api, ann, mate):
    await api("formTeam", ann, {"name": "owls", "invite": ""})
    await api("inviteToTeam", ann, {"username": "mate"}, team="owls")
    await api("joinTeam", mate, team="owls")
    await api("dropTeamInvitation", ann, team="owls", username="bob")
    await api("listTeams", ann)
    await api("getTeam", team="owls")
    token = await api("createTeamToken", ann, {"label": "lab"}, team="owls")
    await api("listTeamTokens", ann, team="owls")
    await api("revokeTeamToken", ann, team="owls", id=token["id"])
    await api("leaveTeam", mate, team="owls")


async def _refereed(api, league, ann, bob):
    sockets = [await api.arena.socket(caller, league, ranked=True) for caller in (ann, bob)]
    [number] = {(await socket.join())["game"] for socket in sockets}
    await sockets[1].send("resign", game=number)
    await sockets[0].next("end")
    assert (await api("listOpponents", ann, league=league))["opponents"]
    await api("getGameFile", league=league, number=number)
    await api("downloadGameSteps", league=league, number=number)
    await api("downloadSteps", league="rbc")
    await api("getGameFile", league=league, number=99, expect=[404])
    await api("downloadGames", league=league, after=0)
    await api("getResult", league=league, number=number)


async def _reported(api, ann, bob, cy, boss):
    async def report(league, opponent, **fields):
        body = {"players": ["ann", opponent.name], "games": [{"winners": ["ann"]}], **fields}
        match = await api("reportMatch", ann, body, league=league)
        return {"league": league, "number": match["match"]}

    opening = {"players": ["ann", {"name": "bob", "bot": False, "faction": "Zerg"}], "practice": False}
    await api("openMatch", ann, opening, expect=[201], league="opleague")
    await api("openMatch", ann, opening, expect=[200], league="opleague")
    match = await report("opleague", bob, key="first", finish="played")
    await api("attachReplay", ann, b"a replay", league="opleague", number=1, name="one.rep")
    await api("confirmMatch", bob, {"note": "Well played"}, **match)
    match = await report("opleague", cy)
    await api("listAwaiting", cy, league="opleague")
    await api("contestMatch", cy, {"note": "I won"}, **match)
    settlement = {"reason": "The replay", "result": 2, "games": [{"winners": ["cy"], "factions": {}}]}
    await api("settleResult", boss, settlement, league="opleague")
    await api("getMatch", **match)
    await api("getResult", league="opleague", number=2)
    await api("withdrawMatch", ann, {}, **await report("opleague", bob, key="second"))
    await report("opleague", cy, key="unanswered")

    faction = api.arena.node.leagues["heroes"].rule_set.factions[0]
    players = [{"name": "ann", "faction": faction}, "bob"]
    await api("confirmMatch", bob, **await report("heroes", bob, players=players, category="map"))
    await report("nelfe", bob, game="Pong")
    theirs = {"players": ["ann", "bob"], "games": [{"winners": ["ann"]}], "game": "Pong"}
    await api("reportMatch", bob, theirs, league="nelfe")
    await report("nelfe", cy, game="Pong", games=[{"draw": True}], finish="void")


async def _organised(api, ann, bob, boss):
    cup = {"reason": "Agreed", "name": "Cup"}
    await api("registerTournament", boss, {**cup, "official": True, "category": "map"}, league="heroes")
    await api("nameWinners", boss, {**cup, "winners": ["ann"], "at": ""}, league="heroes")
    assert (await api("listTournaments", league="heroes"))["tournaments"]
    rows = json.loads(msgspec.json.encode(parse_results(RESULTS).rows))
    assert (await api("importResults", boss, {"reason": "Past", "rows": rows}, league="opleague"))["added"]
    faulty = {"reason": "Past", "rows": [{**rows[0], "seats": []}]}
    assert (await api("importResults", boss, faulty, league="opleague"))["problems"]
    await api("voidResults", boss, {"reason": "A mistake", "results": [2]}, league="opleague")
    await api("endSeason", boss, {"reason": "Summer", "at": "2025-06-01 12:00"}, league="opleague")
    apart = json.loads(msgspec.json.encode(parse_results(RESULTS + b"2025-03-01 11:00,p1,p2,1-0\n").rows))
    await api("importResults", boss, {"reason": "Past", "rows": apart}, league="apart")
    await api("freeze", boss, {"at": "now"}, league="apart")
    await api("countGroup", boss, {"entrants": ["bob"]}, league="apart")


async def _tournaments(api, ann, boss):
    cup = {"name": "open", "system": "swiss", "start": "2030-01-01 12:00", "settings": {"clock": "60+1"}}
    where = {"league": "chess", "tournament": "open"}
    await api("previewTournament", boss, cup, league="chess")
    await api("scheduleTournament", boss, cup, league="chess")
    await api("signUp", ann, {"kind": "bot"}, **where)
    await api("getTournament", **where)
    await api("leaveTournament", ann, **where)
    await api("cancelTournament", boss, {"reason": "Nobody came"}, **where)
    final = {"name": "final", "system": "knockout", "start": "now", "entrants": ["ann", "bob"]}
    where = {"league": "chess", "tournament": "final"}
    await api("scheduleTournament", boss, final, league="chess")
    await api("pauseTournament", boss, {}, **where)
    await api("finishTournamentBy", boss, {"at": "2030-01-01 12:00"}, **where)
    await api("resumeTournament", boss, {}, **where)
    await api("withdrawEntrant", boss, {"username": "bob"}, **where)
    assert (await api("getTournament", **where))["standings"]
    await api("exportTournament", boss, **where)
    assert (await api("listTournaments", league="chess"))["scheduled"]


async def _administered(api, boss):
    await api("setPolicy", boss, {"mode": "open", "new_code": True, "reason": "Term"})
    await api("getPolicy", boss)
    await api("removeFromTeam", boss, {"team": "owls", "username": "mate", "reason": "Asked"})
    for name in ("addAccount", "resetPassword", "suspend", "reinstate"):
        await api(name, boss, {"username": "eve", "reason": "Asked"})
    roster = b"id,name,email,username\n1,One,one@example.org,one\n2,Two,,\n"
    assert (await api("importRoster", boss, roster, encoding="utf-8", dry_run="false"))["added"]
    lone_surrogate = b"id,name\n9,+2AA-\n"
    assert (await api("importRoster", boss, lone_surrogate, encoding="utf-7"))["problems"]
    assert (await api("makeStudentLinks", boss, {"roster_ids": ["1", "2"], "renew": True}))["links"]
    with TemporaryDirectory() as folder, MailServer(Path(folder)) as mail_server:
        settings = api.arena.node.settings
        set_up_mail(api.arena, mail_server)
        assert (await api("mailStudentLinks", boss, {"roster_ids": ["1", "2"], "renew": True}))["queued"]
        await api("sendTestMail", boss, {"address": "one@example.org"})
        mail_server.refusals["one@example.org"] = "550 No such user"
        await deliver(api.arena, 0)
        assert (await api("getMail", boss))["problems"]
        api.arena.node.settings = settings
    await api("getRoster", boss)
    await api("listAccounts", boss)
    await api("unclaimStudent", boss, {"roster_id": "2"})
    await api("removeStudent", boss, {"roster_id": "2"})
    await api("pause", boss, {"reason": "Lunch"}, league="rbc")
    await api("resume", boss, league="rbc")
    book = {"name": "book.pgn", "content": "MS4gZTQgKg=="}
    await api("makeLeague", boss, {"name": "cup", "copy_of": "chess", "files": {"book": book}})
    await api("changeSettings", boss, {"settings": {"clock": "60+1"}, "unset": ["book"]}, league="cup")
    await api("getSettings", boss, league="cup")
    await api("archive", boss, league="cup")
    await api("reopen", boss, league="cup")
    await api("previewLeagueDeletion", boss, {"name": "cup"})
    await api("deleteLeague", boss, {"name": "cup", "confirm": "cup"})
    await api("deleteAccount", boss, {"username": "eve", "confirm": "eve"})
    leaver = await api.arena.register("leaver")
    await api("downloadOwnData", leaver)
    await api("deleteOwnAccount", leaver, {"password": "password"})
    await api("announce", boss, {"text": "Back at two."}, league="rbc")
    await api("clearAnnouncement", boss, league="rbc")


async def _published(api, league, ann, boss):
    async def is_rated():
        return any(table["rows"] for table in (await api("getStandings", league=league))["tables"])

    await eventually(is_rated)
    await api("getStandingsCsv", league=league)
    await api("listVersions", league=league, player="ann")
    await api("getStatus", ann, league=league)
    assert (await api("listGames", league=league, player="ann", limit=10))["games"]
    await api("listGames", league=league, limit=0, expect=[400])
    await api("downloadResults", league=league)
    await api("downloadResultsCsv", league=league, player="ann")
    await api("getResult", league=league, number=1)
    await api("getOverview", boss, league=league)
    await api("getFrozen", league=league, expect=[404])
    await api("previewDeadline", boss, {"at": "now"}, league=league)
    await api("freeze", boss, {"at": "now"}, league=league)
    await api.arena.wait(SPECTATORS_LAG_SECONDS + 1)
    await api("exportFrozen", boss, league=league)
    assert any(table["rows"] for table in (await api("getFrozen", league=league))["tables"])
    preview = await api("previewVoidPlayer", boss, league=league, username="ann")
    await api("unfreeze", boss, {}, league=league)
    await api(
        "voidPlayer", boss, {"reason": "Cheat", "username": "ann", "code": preview["code"]}, league=league
    )
    await api("getLeagueLog", league=league, limit=5)


async def _runners(api, boss):
    runner = Caller(api.arena, (await api("makeRunnerToken", boss, {"name": "lab"}))["token"])
    await api("listHostedLeagues", runner)
    code = await hand_in(api.arena, "mate", league="club")
    await api("fetchCode", runner, league="club", sha256=code)
    await api("pruneCode", boss, {"dry_run": True}, league="club")
    await api("getRunners", boss, league="club")
    assert (await api("listRunnerTokens", boss))["tokens"]
    await api("revokeRunnerToken", boss, {"name": "lab"})


async def _members(api, boss, ann):
    code = (await api("replaceLeagueCode", boss, {}, league="club"))["code"]
    await api("joinLeague", ann, {"code": code})
    await api("removeMembers", boss, {"usernames": ["ann"]}, league="club")
    await api("addMembers", boss, {"usernames": ["ann"]}, league="club")
    await api("appointLeagueAdmin", boss, {"username": "ann"}, league="club")
    await api("dismissLeagueAdmin", boss, {"username": "ann"}, league="club")
    assert (await api("getMembers", boss, league="club"))["usernames"] == ["ann", "owls"]


async def _grades(api, boss, ann):
    await api("submitBaseline", boss, b"# easy", league="club", name="Easy", filename="bot.py", points=2)
    await api("changeBaseline", boss, {"name": "Easy", "pass_mark": "70%"}, league="club")
    roster = b"id,name,username\n77,Ann,ann\n"
    await api("importRoster", boss, roster, link_existing="true")
    await api("freeze", boss, {"at": "now"}, league="club")
    await api("fillGradebook", boss, roster, league="club", column="Bots")
    await api("extend", boss, {"username": "ann", "until": "2099-01-01 12:00"}, league="club")
    assert (await api("getGrade", ann, league="club"))["is_extended"]
    await api("getStudentsGrade", boss, league="club", username="ann")
    await api("listGrades", boss, league="club")
    await api("unextend", boss, {"username": "ann"}, league="club")
    await api("removeBaseline", boss, {"name": "Easy"}, league="club")
    await api("unfreeze", boss, {}, league="club")


async def _submissions(api, boss, ann):
    await api("submitBot", ann, b"# one", league="club", filename="bot.py", note="First")
    await api("restoreSubmission", ann, league="club", number=1)
    await api("submitHandIns", boss, zipped({"@ann.py": "# two", "nobody.py": ""}), league="club")
    await api("listSubmissions", ann, league="club")
    await api("getSubmission", ann, league="club", number=1)
    await api("downloadSubmission", ann, league="club", number=1)
    await api("listSubmitters", boss, league="club")
    await api("downloadFinalCode", boss, league="club")
    await api("getSeatReports", ann, league="rbc", number=1)


async def test_every_operation_answers_as_the_document_says(database, nursery):
    async with serving(database, nursery) as api:
        ann, _ = await tour(api)
        # The tour opens the play socket too, but with another client.
        assert {call.name for call in api.succeeded} == OPERATIONS.keys() - {"play", "openRunnerSocket"}
        assert await api("getOpenApi") == document()

        for name, operation in OPERATIONS.items():
            parameters = {"league": "rbc", "number": 1, "id": 99, "team": "owls", "username": "bob"}
            refusals = [await api.send(Call(name, caller, parameters)) for caller in (api.arena.anyone, ann)]
            for reply in refusals:
                api.check(Call(name, None, parameters), reply)
            assert (refusals[0].status == 401) == bool(operation["security"]), name
            assert (b"Only an admin" in refusals[1].content) == ("description" in operation), name


async def test_a_server_that_is_down_says_so_as_the_document_says(database, nursery, monkeypatch):
    async with serving(database, nursery) as api:
        monkeypatch.setattr(type(api.arena.node), "trouble", "The disk is full.")
        assert (await api("getHealth", expect=[503]))["message"] == "The disk is full."
