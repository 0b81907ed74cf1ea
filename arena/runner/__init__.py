"""`arena runner`: runs submitted bots in sandboxes, as a client of the server."""
