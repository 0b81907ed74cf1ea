"""Plays any game, choosing among the actions that it has used least. It needs nothing but Python."""

import json
import random
import sys
from collections import Counter

uses: Counter[str] = Counter()

for line in sys.stdin:
    match json.loads(line):
        case {"type": "start", "steps": steps}:
            uses.update(step["action"] for step in steps)  # empty unless the game is being resumed
            print(json.dumps({"type": "ready"}), flush=True)
        case {"type": "turn", "number": number, "actions": actions} as turn:
            action = min(actions or [turn["default"]], key=lambda action: uses[action] + random.random())
            print(json.dumps({"type": "act", "number": number, "action": action}), flush=True)
        case {"type": "result", "action": action}:
            uses[action] += 1
        case {"type": "end"}:
            print(f"I tried {len(uses)} different actions.", file=sys.stderr)
