"""The Arena server: it schedules, referees and rates games."""
