"""`arena-bot connect`: the play socket on one side, the game processes on the other."""
