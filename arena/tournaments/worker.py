"""The program that answers one slow question about a tournament, outside the server's interpreter.

It reads a pickled function from standard input, and writes what that returns to standard output.
"""

import pickle
import sys

if __name__ == "__main__":
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
