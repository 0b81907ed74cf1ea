"""No request to the JSON API, the pages or the reconchess endpoints gets a 500."""

import json
import re
from functools import cache
from itertools import product
from random import Random
from urllib.parse import quote, urlencode

import pytest
from hypothesis_jsonschema import from_schema
from msgspec import Struct

from arena.web import reconchess
from arena.web.http.routes import Route
from arena.web.http.sessions import COOKIE
from arena.web.server import ROUTES
from tests.server.api.test_openapi_tour import LEAGUES, OPERATIONS, Call, body_schema, resolved, serving, tour
from tests.server.fuzzing.test_fuzz_kit import (
    ODD_BYTES,
    ODD_NUMBERS,
    ODD_TEXTS,
    SCALE,
    SEED,
    examples,
    mutated,
    undisturbed,
)

# aiohttp itself refuses a request line of over 8,190 bytes.
ODD_FIELDS = [*map(str, ODD_NUMBERS), *ODD_TEXTS, *(each[:2000] for each in ODD_BYTES)]
# With these, a request gets past its first check.
PLAUSIBLE = {
    **dict.fromkeys(["player", "opponent", "a", "q", "name", "name1", "winners", "challenge"], "bob"),
    **dict.fromkeys(["number", "id", "version", "page", "rows", "columns", "opponents", "running"], "1"),
    **dict.fromkeys(["result", "results", "roster_id", "limit"], "1"),
    **dict.fromkeys(["official", "dry_run", "link_existing", "renew", "new_code"], "true"),
    **dict.fromkeys(["password", "new", "current", "reason", "rules", "note", "label"], "some words"),
    **{"b": "ann", "username": "eve", "kind": "bot", "mode": "open", "before": "9", "result0": "won"},
    **{"at": "2025-01-01 10:00", "encoding": "utf-8", "next": "/", "team": "owls"},
}
# Those that are read without a Struct.
LOOSE_FORMS = {
    "arena.web.pages.admin.league": [
        ["reason", "at"],
        ["reason", "results"],
        ["reason", "result", "choice", "winners"],
        ["reason", "name", "official", "category", "rules"],
        ["reason", "name", "winners", "at"],
    ],
    "arena.web.pages.reports.matches": [
        ["name1", "result0", "faction0", "category", "tournament", "game", "key", "match"]
    ],
    "arena.web.pages.account": [["next"]],
}
STOCK_BODY = {
    **{
        "username": "zed",
        "password": "some words",
        "email": "",
        "affiliation": "",
        "opponent": "bob",
        "color": True,
    },
    **{"max_games": 1, "ranked": False, "square": 1, "requested_move": {"type": "Move", "value": "e2e4"}},
}


@cache
def drawn_from(schema_text):
    return examples(from_schema(json.loads(schema_text)), 1 + 2 * SCALE)


def drawn_calls(random):
    """With queries and bodies that the document allows."""
    for name, operation in OPERATIONS.items():
        fields = {each["name"]: each["schema"] for each in operation["parameters"] if each["in"] == "query"}
        query = {"type": "object", "properties": resolved(fields), "additionalProperties": False}
        queries, bodies = (
            drawn_from(json.dumps(each)) for each in (query, body_schema(name) or {"const": None})
        )
        for query, body in product(queries, bodies):
            place = {"league": random.choice(list(LEAGUES)), "number": random.randint(0, 4), "id": 10**9 - 1}
            yield Call(name, None, place | {"team": "owls", "username": "eve"} | query, body)


def mutated_calls(random, sound_calls):
    """What a schema draws seldom names anything that exists, so these go deeper."""
    alike = [[call for call in sound_calls if call.name == name] for name in OPERATIONS]
    for call in [random.choice(calls) for calls in alike * SCALE if calls]:
        names = [each["name"] for each in OPERATIONS[call.name]["parameters"] if each["name"] != "id"]
        if names:
            odd = {random.choice(names): random.choice(ODD_FIELDS)}
            yield call._replace(parameters=call.parameters | odd)
        for _ in range(2 if call.body is not None else 0):
            if isinstance(call.body, bytes) or random.random() < 0.05:
                start, cut = call.body if isinstance(call.body, bytes) else b"", random.randrange(60)
                yield call._replace(body=start[:cut] + random.choice(ODD_BYTES) + start[cut:])
            else:
                yield call._replace(body=mutated(call.body, random))


def unstorable_calls(sound_calls):
    """Too likely a fault to leave to chance: in each place in turn, what PostgreSQL cannot store."""
    for call in {call.name: call for call in reversed(sound_calls)}.values():
        for body in _unstorable(call.body):
            yield call._replace(body=body)


def _unstorable(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for part in _unstorable(value[key]):
                copy = value.copy()
                copy[key] = part
                yield copy
    elif isinstance(value, str):
        yield value + "\0"
    elif type(value) in (int, float):
        yield from (2**31, 2**63)


def page_requests(random, running_game):
    for route in (*ROUTES, *reconchess.routes):
        # The reconchess endpoints are the same under every prefix, and signing out would end the fuzz.
        if re.match(r"/api/v1/|/.*/api/|//|/sign-out", route.path):
            continue
        forms = _forms_of(route) if isinstance(route, Route) else [tuple(STOCK_BODY)]
        for _ in range(SCALE):
            path = _path(route.path, random, running_game)
            query, form = (_fields(random.choice(forms), random) for _ in range(2))
            if route.path.startswith("/api/"):
                form = json.dumps(mutated(STOCK_BODY, random))
            is_post = route.method == "POST"
            yield (
                route.method,
                path if is_post and random.random() < 0.7 else f"{path}?{query}",
                is_post and form,
            )


def _forms_of(route):
    shapes = [each for each in route.types.values() if isinstance(each, type(Struct))]
    return [shape.__struct_fields__ for shape in shapes] + LOOSE_FORMS.get(route.function.__module__, []) or [
        ()
    ]


def _path(template, random, running_game):
    def fill(found):
        name, pattern = found[1], found[2] or ""
        if re.fullmatch(r"[\w|-]+", pattern):
            return random.choice(pattern.split("|"))
        if name == "signature":
            return random.choice(["", "", "-" + "0" * 32])
        if name == "id":
            return random.choice(["0", "999999999"]) if "tokens" in template else "1"
        if random.random() < (0.4 if name in ("name", "secret") else 0.1):
            return quote(random.choice([each for each in ODD_FIELDS if len(each) < 1000]), safe="")
        usual = {"league": list(LEAGUES), "number": ["1", "2", "4", str(running_game)], "team": ["owls"]}
        return random.choice(usual.get(name, ["ann"]))

    return re.sub(r"{(\w+)(?::((?:[^{}]|{[^}]*})*))?}", fill, template)


def _fields(names, random):
    fields = {name: PLAUSIBLE[name] for name in names if name in PLAUSIBLE and random.random() < 0.9}
    return urlencode(fields | ({random.choice(names): random.choice(ODD_FIELDS)} if names else {}))


@pytest.mark.both_databases
async def test_no_request_breaks_the_server(database, nursery, caplog):
    random, failures = Random(SEED), []
    drawn = list(drawn_calls(random))
    async with serving(database, nursery) as api:
        ann, boss = await tour(api)
        callers = [api.arena.anyone, ann, boss]
        async with undisturbed(api.arena, caplog) as running_game:
            from_each = (call._replace(caller=caller) for call in drawn for caller in callers)
            for call in [*unstorable_calls(api.succeeded), *mutated_calls(random, api.succeeded), *from_each]:
                reply = await api.send(call)
                if reply.status >= 500:
                    failures.append(f"{call.name} {call.target:.200} {call.body!r:.400}")
                else:
                    api.check(call, reply)
            for method, target, form in page_requests(random, running_game):
                caller = random.choice([*callers, boss if re.search("admin|organise", target) else ann])
                headers = {"Cookie": f"{COOKIE}={caller.auth}"} if caller.auth else {}
                status = (await api.fetch(method, target, headers, form or None)).status
                # Nothing listens at the address of this server's sign-in provider.
                if status >= 500 and not (status == 503 and target.startswith("/sign-in/provider")):
                    failures.append(f"{method} {target:.200} {form!r:.400}")
            assert not failures, "\n".join(failures)
        # Had the fuzz locked them out, it would have tested little but that.
        await api("listTokens", ann)
        await api("listAccounts", boss)
