"""All that a match or a tournament leaves to chance, from one number."""

import random

from msgspec import Struct

from arena_client.processes.preparation import SEED_VARIABLE, Preparation


class Chance(Struct, frozen=True):
    seed: int
    is_given: bool
    """Whether the user chose it, and so wants even a bot's import and its sets' order to repeat."""

    @classmethod
    def of(cls, given: int | None) -> "Chance":
        return cls(random.getrandbits(128) if given is None else given, given is not None)

    def generator(self, *purpose: object) -> random.Random:
        return random.Random(repr((self.seed, *purpose)))

    def number(self, *purpose: object) -> int:
        return self.generator(*purpose).getrandbits(31)

    def preparation(self, *seat: object) -> Preparation:
        return Preparation(self.number("seat", *seat), self.number("load") if self.is_given else None)

    @property
    def variables(self) -> dict[str, str]:
        """For a bot's environment."""
        return {SEED_VARIABLE: str(self.number("load")), "PYTHONHASHSEED": "0"} if self.is_given else {}
