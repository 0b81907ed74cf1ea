"""A fresh process for each game.

    client ── starts ──> launcher ── forks or spawns ──> one process a game

An engine's process is the exception: it goes on to another game, so that the engine keeps running.

The launcher has the bot imported and nothing else. It lives in a session of its own, out of reach of the
terminal's Ctrl-C, and ends every game when its link to the client closes, however the client died.
Both kinds of process speak JSON lines to the client over loopback TCP, which every platform has.
"""
