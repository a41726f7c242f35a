"""Cut local paths down to their last name. Reports and pages get shared, and paths contain user names."""

import re
from pathlib import Path

from debate.core.files import home

_WORD = r"""[^\s/\\'"<>|:]+(?:'\w+)?"""
_FOLDERS = re.compile(
    rf"""
    (?<![A-Za-z0-9_/\\.~-])
    (?!(?<=\w)/[^\x00-\x7f])                      # not a list of words, such as 賛成/反対/中立
    (?:file://|~|\.\.?|[A-Za-z]:|\\)? (?:/|\\{{1,2}})
    (?:
        {_WORD} (?:[ ](?!-\S){_WORD}){{0,2}}      # a folder's name has up to three words, and no command-line option
        (?:/|\\{{1,2}})
    )+
    (?={_WORD})
    """,
    re.VERBOSE,
)


def without_paths(message: str) -> str:
    for folder in (home().parent, Path.home()):  # these may have more words than the pattern allows
        if " " in str(folder):
            message = message.replace(str(folder), str(folder).replace(" ", "_"))
    return _FOLDERS.sub("", message)


def model_name(name: str) -> str:
    """A model's name without the folders of a local file."""
    service, _, rest = name.partition(":")
    is_path = re.match(r"[/\\~.]|[A-Za-z]:[/\\]", rest) or (service == "local" and rest.endswith(".gguf"))
    return f"{service}:{file_name(rest)}" if is_path else name


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
