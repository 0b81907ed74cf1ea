"""What the server, runners and local play share about hosted bots."""
