"""Cut local paths down to their last name. Reports and pages get shared, and paths contain user names."""

import re
from pathlib import Path

from debate.core.config.files import home
from debate.core.model_name import ModelName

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
    model = ModelName(name)
    if model.second:
        return f"{model_name(model.first)}+{model_name(model.second)}"
    is_path = re.match(r"[/\\~.]|[A-Za-z]:[/\\]", model.id) or (model.kind == "embedded" and model.id.endswith(".gguf"))
    return f"{model.provider}:{file_name(model.id)}" if is_path else name


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]
