"""The archive in which a bot is handed in: a zip, named by its SHA-256. Nothing here runs any of it."""
