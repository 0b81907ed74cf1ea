"""The `exec:` program that `arena match` runs in a sandboxed bot's place. It relays to a Unix socket."""

import os
import select
import socket
import sys


def main() -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(sys.argv[1])
        while True:
            if connection in select.select([sys.stdin, connection], [], [])[0]:
                if not (data := connection.recv(1 << 16)):
                    return
                sys.stdout.buffer.write(data)
                sys.stdout.buffer.flush()
            elif data := os.read(sys.stdin.fileno(), 1 << 16):
                connection.sendall(data)
            else:
                return


if __name__ == "__main__":
    main()
