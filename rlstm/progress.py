"""The library's logger and progress bars. Progress is silent until the logger is set to INFO."""

import logging
from collections.abc import Iterable
from typing import Any

log = logging.getLogger("rlstm")
_bars = logging.getLogger("rlstm.bars")  # Its level turns the bars on or off, apart from the log.


def bar(items: Iterable[Any] | None = None, *, brief: bool = False, **options: Any) -> Any:
    """A tqdm bar on standard error. A ``brief`` one shows only in a terminal, and is erased."""
    hidden = True if not _bars.isEnabledFor(logging.INFO) else None if brief else False
    if hidden and items is not None:
        return items
    from tqdm import tqdm

    return tqdm(items, disable=hidden, leave=not brief, mininterval=0.25, **options)
