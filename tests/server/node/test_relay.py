"""What a client is told when the owner refuses a handshake that another node relays."""

import aiohttp
import pytest

from arena.model import Refusal
from arena.web.http import sockets
from tests.server.harness import eventually
from tests.server.members_kit import serving


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
async def test_a_refusal_that_has_passed_by_the_time_its_reason_is_fetched(database, nursery, monkeypatch):
    async with serving(database, nursery, rbc={}) as first, serving(database, nursery, rbc={}) as second:
        [relaying] = [each for each in (first, second) if "rbc" not in each.node.owned]
        ada = await relaying.register("ada")
        await eventually(ada.status)
        refusals, client_network = [Refusal("unavailable", "Not yet.")], sockets.client_network

        def refuse_once(request):
            if refusals:
                raise refusals.pop()
            return client_network(request)

        monkeypatch.setattr(sockets, "client_network", refuse_once)
        with pytest.raises(aiohttp.WSServerHandshakeError) as refused:
            await relaying.socket(ada)
        assert refused.value.status == 503
        assert (await relaying.socket(ada)).welcome["type"] == "welcome"
