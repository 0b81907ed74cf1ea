"""Runs the command as `python -m bayeselo`."""

import sys

from bayeselo.cli import start

sys.exit(start())
