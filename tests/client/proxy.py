"""An HTTP proxy and a TLS front on loopback. Whatever host is asked for, they lead only to one local port."""

import base64
import re
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from select import select

from tests import needs


def make_certificate(folder):
    """A certificate for 127.0.0.1 that signs itself, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    command = [needs.program("openssl"), *request.split(), *names, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class _Forwarder:
    def __init__(self, target_port):
        self._target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _carry(self, client, first=b"", on_request=lambda data: None):
        with socket.create_connection(("127.0.0.1", self._target_port)) as server:
            server.sendall(first)
            while True:
                source = select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is client:
                    on_request(data)
                (server if source is client else client).sendall(data)


class TlsFront(_Forwarder):
    def __init__(self, target_port, certificate, key):
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(certificate, key)
        super().__init__(target_port)
        self.url = f"https://127.0.0.1:{self.port}"

    def _serve(self, client):
        with client, suppress(OSError), self._context.wrap_socket(client, server_side=True) as secured:
            self._carry(secured)


class Proxy(_Forwarder):
    """It wants the user `me` with the password `s@cret`."""

    def __init__(self, target_port):
        super().__init__(target_port)
        self.url = f"http://me:s%40cret@127.0.0.1:{self.port}"
        self.requests = []

    def _serve(self, client):
        with client, suppress(OSError):
            head = client.recv(1 << 16)
            self._note(head)
            if base64.b64encode(b"me:s@cret") not in head:
                client.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            elif head.startswith(b"CONNECT"):
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                self._carry(client)
            else:
                self._carry(client, head, self._note)

    def _note(self, data):
        if line := re.match(rb"([A-Z]+ \S+) HTTP/1", data):
            self.requests.append(line[1].decode())
