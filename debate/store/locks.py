"""One lock file for each debate or evaluation that is being worked on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from debate.errors import StoreError


@contextmanager
def hold(folder: Path, id: str) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / f"{id}.lock")
    try:
        lock.acquire(timeout=0.5)  # long enough to outwait `is_held`
    except Timeout:
        raise StoreError(
            f"Another process is already working on {id}. Wait for it, or stop it first.", code="already-running", id=id
        ) from None
    except OSError as error:
        raise StoreError(f"Cannot write to {folder}: {error.strerror}. Point DEBATE_HOME at another folder.") from None
    try:
        yield
    finally:
        lock.release()


def is_held(folder: Path, id: str) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / f"{id}.lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:
        return False
