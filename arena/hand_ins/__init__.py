"""Reads a folder of hand-ins, for the server and for local tournaments."""
