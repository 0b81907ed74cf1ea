import pytest

from tests.server.clients import Caller

BAD_ACCOUNTS = [
    ({"username": ""}, "1 to 40"),
    ({"username": "x" * 41}, "1 to 40"),
    ({"username": "a:b"}, "':'"),
    ({"username": "a\nb"}, "invisible"),
    ({"username": "a\xadb"}, "invisible"),
    ({"username": ".."}, "dots"),
    ({"username": " ada"}, "space"),
    ({"username": "\u0410\u0434\u0430"}, "Latin-1"),
    ({"username": "House-best"}, "own bots"),
    ({"username": 5}, "username"),
    ({"password": "1234567"}, "8 to 256"),
    ({"password": "€uro €uro"}, "Latin-1"),
    ({"email": "a\0b"}, "one line"),
]


@pytest.mark.both_databases
async def test_a_bad_registration_names_its_cause(arena):
    for fields, cause in BAD_ACCOUNTS:
        form = {"username": "ada", "password": "password", **fields}
        assert cause in (await arena.anyone.post("/api/v1/accounts", form, expect=400))["message"]
    await arena.register("ada")
    await arena.anyone.post("/api/v1/accounts", {"username": "ADA", "password": "another one"}, expect=409)


async def test_only_the_right_password_signs_in(arena):
    await (await arena.register("ada")).get("/api/v1/tokens")
    for auth in [None, ("ada", "wrong"), ("ada", ""), ("bo", "password"), "no-such-token"]:
        await Caller(arena, auth).get("/api/v1/tokens", expect=401)
    await Caller(arena, ("Ada", "password")).get("/api/v1/tokens")


@pytest.mark.parametrize(
    "header", ["Basic", "Basic !", "Basic YWRh", "Basic \xe9", "Bearer \xe9", "Digest x"]
)
async def test_a_malformed_header_is_a_401(arena, monkeypatch, header):
    monkeypatch.setattr(Caller, "headers", {"Authorization": header})
    await arena.anyone.get("/api/v1/tokens", expect=401)


@pytest.mark.both_databases
async def test_a_revoked_token_stops_working_and_its_socket_closes(arena):
    ada, bo = await arena.register("ada"), await arena.register("bo")
    laptop, kept = [await ada.post("/api/v1/tokens", {"label": label}, 201) for label in ("laptop", "kept")]
    socket = await arena.socket(Caller(arena, laptop["token"]))
    await bo.call("DELETE", f"/api/v1/tokens/{laptop['id']}", expect=404)
    await ada.call("DELETE", f"/api/v1/tokens/{laptop['id']}")
    assert await socket.close_code() == 4001
    await socket.caller.get("/api/v1/tokens", expect=401)
    listed = await Caller(arena, kept["token"]).get("/api/v1/tokens")
    assert [token["label"] for token in listed["tokens"]] == ["kept"]


@pytest.mark.real_hashes
async def test_no_secret_is_stored(arena):
    ada = await arena.register("ada", "correct horse")
    token = (await ada.post("/api/v1/tokens", None, 201))["token"]
    stored = b"".join(path.read_bytes() for path in arena.path.parent.iterdir() if "shm" not in path.name)
    assert b"$argon2id$v=19$m=19456,t=2,p=1$" in stored
    assert b"correct horse" not in stored
    assert token.encode() not in stored
    assert arena.path.stat().st_mode & 0o077 == 0
