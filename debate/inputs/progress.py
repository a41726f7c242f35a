"""A progress bar for long work, like the ones that the hub's client shows for downloads."""

import sys
import threading
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
DELAY_SECONDS = 1.0


def with_progress(items: Iterable[T], label: str, unit: str, total: int | None = None) -> Iterable[T]:
    """The bar is on stderr, only in a terminal and only after a delay. A server's worker threads show none."""
    if not (sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread()):
        return items
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(items, label, total, leave=False, unit=f" {unit}", delay=DELAY_SECONDS)
    return bar
