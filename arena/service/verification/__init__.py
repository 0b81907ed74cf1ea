"""Checking that what is stored makes sense, beside a running server or without one. Nothing is written."""
