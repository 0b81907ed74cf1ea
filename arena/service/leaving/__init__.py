"""Downloading one's data, deleting an account, and deleting a league."""
