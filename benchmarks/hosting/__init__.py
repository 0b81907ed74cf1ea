"""What hosting a bot costs, and what the bot gets."""
