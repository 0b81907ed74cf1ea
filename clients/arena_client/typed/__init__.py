"""The bot classes for chess and for any game, each with the driver that plays it."""
