"""The fault run: bots play while the server, the network and the database fail."""
