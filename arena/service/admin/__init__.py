"""The organiser's controls: an `Office` for the whole server, and `Controls` for each league."""
