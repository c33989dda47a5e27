"""``python -m rlstm``."""

import sys

from rlstm.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
