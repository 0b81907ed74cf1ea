"""Sealed bids, as a program: everyone bids at once for each lot, and the highest bid buys it.

Try it with `arena check-game "exec:python3 sealed_bids.py"`.
"""

import json
import random
import sys


class Auction:
    def __init__(self, seed, players, settings):
        dice = random.Random(seed)
        self.lots = [dice.randint(1, 9) for _ in range(settings.get("lots", 5))]
        self.coins = [20] * players
        self.won = [0] * players

    def act(self, bids):
        allowed = {side: [str(bid) for bid in range(self.coins[int(side)] + 1)] for side in bids}
        refused = {side: f"Bid 0 to {allowed[side][-1]}." for side in bids if bids[side] not in allowed[side]}
        if refused:
            return {"refused": refused}
        value, best = self.lots.pop(0), max(map(int, bids.values()))
        buyers = [int(side) for side in bids if int(bids[side]) == best]
        for side in buyers:
            self.coins[side] -= best
            self.won[side] += value / len(buyers)
        return self.reply()

    def reply(self):
        text = f"coins {self.coins}, won {self.won}"
        if not self.lots:
            return {"points": self.won, "reason": "sold_out", "text": text}
        turns = {
            side: {"observation": {"coins": coins, "value": self.lots[0]}, "default": "0"}
            for side, coins in enumerate(self.coins)
        }
        return {"turns": turns, "text": text}


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        auction = Auction(message["seed"], message["players"], message["settings"])
        reply = {"title": "Sealed bids", "public": True, **auction.reply()}
    else:
        reply = auction.act(message["actions"])
    print(json.dumps(reply), flush=True)
