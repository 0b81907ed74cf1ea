"""Hosted bots: the code that authors hand in, and the runners that play it."""
