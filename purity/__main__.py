"""`python -m purity`."""

import sys

from purity.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
