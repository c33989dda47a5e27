"""The library's logger and progress bars. Both are silent until the logger is set to INFO."""

import logging
from collections.abc import Iterable
from typing import Any

log = logging.getLogger("rlstm")


def bar(items: Iterable[Any] | None = None, *, brief: bool = False, **options: Any) -> Any:
    """A tqdm bar on standard error. A ``brief`` one shows only in a terminal, and is erased."""
    from tqdm import tqdm

    hidden = True if not log.isEnabledFor(logging.INFO) else None if brief else False
    return tqdm(items, disable=hidden, leave=not brief, mininterval=0.25, **options)
