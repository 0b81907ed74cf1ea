"""Plays a TextArena agent, which takes all the text that it has been given and returns its answer."""

from typing import Any

from arena_client.errors import ClientError
from arena_client.libraries import AgentBot


class Adapter(AgentBot):
    """Puts the text together, since a turn brings only what is new."""

    _text = ""

    def observe(self, observation: Any) -> None:
        self._text = self._text[: observation["keep"]] + observation["text"]

    def act(self, observation: Any, actions: Any) -> str:
        text = f"{self._text}\n[GAME] {self.refused}" if self.refused else self._text
        if not isinstance(answer := self.ask(text), str):
            raise ClientError(f"A TextArena agent returns a string, and yours returned {answer!r:.80}.")
        return answer
