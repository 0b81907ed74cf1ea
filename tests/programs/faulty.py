"""A game of three sealed steps, as a program. It misbehaves as an action says, or the file `fault` does."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def misbehave(fault):
    if fault == "die":
        sys.exit("Out of cheese")
    if fault == "hang":
        time.sleep(60)
    if fault == "rubbish":
        print("Hello", flush=True)
    if fault == "leave_child":
        os.write(2, f"child {subprocess.Popen(['sleep', '60']).pid}\n".encode())  # In one piece.
        os._exit(1)
    while fault in ("flood", "flood_errors"):
        print("x" * 100_000, end="", file=sys.stdout if fault == "flood" else sys.stderr)
    while fault == "think" and switch.exists():
        time.sleep(0.01)


for message in map(json.loads, sys.stdin):
    actions = message.get("actions", {})
    if not actions:
        switch, points, step = Path(message["settings"].get("folder", "."), "fault"), [0, 0], 0
    fault = switch.read_text() if switch.exists() else ""
    for side, action in actions.items():
        misbehave(action)
        misbehave(fault)
        points[int(side)] += action == "score"
    if fault == "refuse_default" and actions:
        reply = {"refused": {"0": "No."}}
    elif fault == "refuse_late" and (odd := [side for side in actions if actions[side] != "pass"]):
        points[0] += 1
        reply = {"refused": dict.fromkeys(odd, "No.")}
    else:
        step += bool(actions)
        label = {"shape": "text", "x": 1, "y": 1, "size": 1, "text": f"after {step}"}
        reply = {
            "title": "Faulty",
            "points": points,
            "text": str(os.getpid()) if fault == "differ" else "",
            "picture": {"width": 0 if fault == "picture" else 2, "height": 2, "shapes": [label]},
            "turns": {side: {"default": "pass"} for side in range(2) if step < 3},
        }
        if fault == "frail" and set(actions.values()) - {"pass"}:
            int(max(actions.values(), key="pass".__ne__) + "x")
    print(json.dumps(reply), flush=True)
