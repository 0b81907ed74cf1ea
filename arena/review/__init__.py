"""Looking into finished games: `arena view` and `arena debug`."""
