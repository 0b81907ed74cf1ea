"""`arena admin`. Importing a feature's module adds its commands to the group."""

from importlib import import_module

from arena.cli.admin.command import HEADINGS, admin

__all__ = ["admin"]

for module in HEADINGS:
    import_module(f"{__name__}.{module}")
