"""What a league is, and how one is made from its settings."""
