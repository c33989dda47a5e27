"""``python -m rlstm.train``, which is ``rlstm train``."""

import sys

from rlstm.commands.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
