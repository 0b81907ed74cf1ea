"""Baselines, the games against them, extensions, and the grades that follow."""
