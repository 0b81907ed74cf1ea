"""The parts of the `bayeselo` command."""
