"""The play socket, as docs/protocol.md describes it."""
