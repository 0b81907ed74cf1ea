"""The fault run: bots play while the server, the runners, the network and the database fail."""
