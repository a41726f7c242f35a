"""List the files of a folder that may be read as documents."""

import os
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from debate.documents.ignored import IgnoreRules
from debate.documents.own_output import OWN_OUTPUT, is_own_path

# Hidden files, Office's lock files, generated files, and files that usually hold keys.
_SKIPPED = (
    *(".*", "~$*", "node_modules", "__pycache__", "venv", "*.lock", "*-lock.json", "*.min.js"),
    *("*.env", "*.pem", "*.key", "id_rsa*", "id_ecdsa*", "id_ed25519*", "credentials*", "secrets.*"),
)


def walk_folder(folder: Path, skipped: defaultdict[str, list[str]]) -> Iterator[Path]:
    """Each file's path within `folder`. What is left out is added to `skipped`, under the reason."""
    root = folder.resolve()
    inherited = {root: IgnoreRules.above(root)}

    def is_wanted(path: Path, rules: IgnoreRules) -> bool:
        if reason := _reason_to_skip(path, rules):
            skipped[reason].append(path.relative_to(root).as_posix())
        return not reason

    def unreadable(error: OSError) -> None:
        skipped["a folder that may not be read"].append(Path(error.filename).name)

    for name, folders, files in os.walk(root, onerror=unreadable):
        parent = Path(name)
        rules = inherited.pop(parent).inside(parent)
        folders[:] = [each for each in sorted(folders) if is_wanted(parent / each, rules)]
        inherited |= {parent / each: rules for each in folders}
        yield from ((parent / each).relative_to(root) for each in sorted(files) if is_wanted(parent / each, rules))


def is_skipped_name(name: str) -> bool:
    return any(fnmatch(name.lower(), pattern) for pattern in _SKIPPED)


def _reason_to_skip(path: Path, rules: IgnoreRules) -> str | None:
    """Links are not followed, since they may lead out of the folder."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 (`Path`'s tests raise below a folder that may not be entered)
    is_plain = (is_folder or os.path.isfile(path)) and path.resolve() == path  # noqa: PTH113
    if not is_plain or is_skipped_name(path.name):
        return "hidden, linked, generated or possibly secret"
    if rules.ignores(path, is_folder=is_folder):
        return "ignored by git"
    return OWN_OUTPUT if is_own_path(path) else None
