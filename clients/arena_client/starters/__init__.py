"""The bots that `arena-bot new` copies."""
