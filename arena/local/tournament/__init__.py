"""`arena tournament`: the server's tournament systems, played on one machine."""
