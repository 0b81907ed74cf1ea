import sys

from bayeselo.cli import main

sys.exit(main())
