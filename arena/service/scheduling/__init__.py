"""Who gets the next game: the scheduler, the ladder, challenges, and who is there to play."""
