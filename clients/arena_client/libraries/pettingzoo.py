"""Plays a policy on PettingZoo's arrays: `policy(observation)` or `policy(observation, agent)`."""

import base64
import inspect
import json
import math
from typing import Any

from arena_client.errors import ClientError
from arena_client.libraries import AgentBot

try:
    import numpy as np
except ImportError as error:
    raise ClientError("A PettingZoo policy is given NumPy's arrays. Run `pip install numpy`.") from error


class Adapter(AgentBot):
    """A policy's later parameters may be `agent`, `reward`, `info` and `actions`, in any order."""

    def act(self, observation: Any, actions: list[str] | None) -> Any:
        seen = decoded(observation)
        seen["actions"] = [_read(self.default)] if actions is None else list(map(int, actions))
        values = [seen["observation"]]
        for name, is_required in self._later_parameters():
            if name in ("agent", "reward", "info", "actions"):
                values.append(seen[name])
            elif is_required and len(values) == 1:
                values.append(seen["agent"])
            else:
                break
        action = _plain(self.ask(*values))
        if actions is None:
            return action
        # A model's answer is often a batch of one, or a float.
        while isinstance(action, list) and len(action) == 1:
            [action] = action
        return str(int(action)) if isinstance(action, (int, float)) and action % 1 == 0 else action

    def _later_parameters(self) -> list[tuple[str, bool]]:
        try:
            parameters = list(inspect.signature(self.agent).parameters.values())
        except ValueError:  # Compiled code may not say.
            return []
        return [(each.name, each.default is each.empty) for each in parameters[1:]]


def decoded(value: Any) -> Any:
    """The value that the environment gave, with its arrays' dtypes and shapes."""
    if isinstance(value, list):
        return list(map(decoded, value))
    if not isinstance(value, dict):
        return value
    if "dtype" not in value or value.keys().isdisjoint(("values", "bits", "bytes")):
        return {key: decoded(each) for key, each in value.items()}
    if value["dtype"] == "tuple":
        return tuple(decoded(value["values"]))
    dtype, shape = np.dtype(value["dtype"]), value.get("shape", ())
    if "bits" in value:
        flat = np.unpackbits(np.frombuffer(base64.b64decode(value["bits"]), np.uint8), count=math.prod(shape))
    elif "bytes" in value:
        flat = np.frombuffer(base64.b64decode(value["bytes"]), dtype.newbyteorder("<"))
    else:
        flat = value["values"]
    array = np.array(flat, dtype).reshape(shape)
    return array if "shape" in value else array[()]


def _read(action: Any) -> Any:
    try:
        return json.loads(action)
    except ValueError:  # The action of a Text space is not JSON.
        return action


def _plain(action: Any) -> Any:
    """Arrays, tensors and NumPy's numbers become lists and numbers."""
    if isinstance(action, dict):
        return {key: _plain(each) for key, each in action.items()}
    if isinstance(action, (list, tuple)):
        return list(map(_plain, action))
    return action.tolist() if hasattr(action, "tolist") else action
