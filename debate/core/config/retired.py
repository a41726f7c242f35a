"""Keys that copies from an earlier `debate init` hold, and that nothing reads now."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_KEY = (
    r"small(?:-[\w-]+)?|(?:evidence|question|answer)-anchor|reply_anchors|mirror|checks|moves|debate_moves|lean-sources"
    r"|(?:lean-)?ballot(?:-start|-letter)?|restate-question"
)


def without_retired(data: dict[str, Any]) -> dict[str, Any]:
    """`data` is a stance, phrase or coach file."""
    return {
        key: without_retired(value) if key in ("prompts", "grammar") and isinstance(value, dict) else value
        for key, value in data.items()
        if not re.fullmatch(_KEY, str(key))
    }


def files_with_retired(paths: Iterable[Path]) -> list[Path]:
    """Found without parsing, which is slow."""
    line = re.compile(rf"""(?m)^ {{0,4}}["']?(?:{_KEY})["']?:(?! *\{{models)""".encode())
    return [path for path in paths if os.access(path, os.R_OK) and path.is_file() and line.search(path.read_bytes())]
