"""The beginning and the end of a bot's output."""


class KeptOutput:
    def __init__(self, bytes_at_each_end: int) -> None:
        self._size = bytes_at_each_end
        self._first = bytearray()
        self._last = bytearray()
        self._left_out = 0

    def add(self, data: bytes) -> None:
        room = self._size - len(self._first)
        self._first += data[:room]
        self._last += data[room:]
        excess = max(0, len(self._last) - self._size)
        del self._last[:excess]
        self._left_out += excess

    def __bytes__(self) -> bytes:
        gap = f"\n[{self._left_out:,} bytes are left out.]\n".encode() if self._left_out else b""
        return bytes(self._first + gap + self._last)
