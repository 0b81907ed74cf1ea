"""The programs that play other libraries' games.

They may run in a Python that has no Arena, so they import only their library and one another.
"""
