"""What is stored about a person or a league, and how it is read out or removed."""
