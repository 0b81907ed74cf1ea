"""Bots that are programs of their own: `uci:COMMAND` and `exec:COMMAND`."""
