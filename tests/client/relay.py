"""A TCP relay on loopback, to stand for a bad network."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, server_port):
        self.server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.refusing = False
        self.refused = 0
        self.losing = set()
        """The directions, "up" and "down", in which the connections that are open now lose everything."""
        self.lost = b""
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.refusing:
                    self.refused += 1
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self.server_port))
                self._sockets += [client, server]
                self.losing = set()
                for route in ((client, server, "up"), (server, client, "down")):
                    route[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=(*route, self.losing), daemon=True).start()

    def _carry(self, source, sink, direction, losing):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if direction in losing:
                    self.lost += data
                else:
                    sink.sendall(data)
        if direction not in losing:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_WR)
