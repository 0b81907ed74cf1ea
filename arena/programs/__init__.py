"""Runs the programs of games that are programs. Every call here blocks, so a server makes it in a thread."""
