"""Finds the bot that the user named, and describes its failures."""
