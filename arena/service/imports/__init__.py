"""Loading results files into a league."""
