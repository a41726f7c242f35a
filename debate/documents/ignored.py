"""Find what git ignores. git is not run: it may be missing, and a repository's config can make it run programs."""

import os
import sys
import unicodedata
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path

from dulwich.config import ConfigFile, StackedConfig
from dulwich.ignore import IgnoreFilter, Pattern, default_user_ignore_filter_path, read_ignore_patterns

from debate.errors import InputError
from debate.inputs.files import decode, read_bytes

_MAX_BYTES = 10_000_000
_FIX = "Without it, ignored files cannot be left out. Mend it, or name the files to read with --source."


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force in one folder. Every path is absolute, with links resolved."""

    patterns: tuple[tuple[Path, Pattern], ...] = ()
    """Each with the folder that it is relative to. The last one that matches decides."""
    ignore_case: bool = sys.platform in ("darwin", "win32")

    @classmethod
    def above(cls, folder: Path) -> "IgnoreRules":
        """The rules of the folders above one that the user named, up to the repository's root if there is one."""
        rules, is_ignored = cls(), False
        for path in (*reversed(folder.parents), folder):
            if os.path.lexists(path / ".git"):
                rules, is_ignored = cls(), False
            is_ignored = is_ignored or rules.ignores(path, is_folder=True)
            if path != folder:
                rules = rules.inside(path)
        if not is_ignored:
            return rules
        # Naming an ignored folder asks for its files, so a rule such as `*`, which matches any name, is set aside.
        kept = (rule for rule in rules.patterns if not _matches(*rule, folder / "\x01", is_folder=False))
        return replace(rules, patterns=tuple(kept))

    def inside(self, folder: Path) -> "IgnoreRules":
        """These rules and the folder's own. A download with a .gitignore is treated as a repository."""
        files, ignore_case = [folder / ".gitignore"], self.ignore_case
        if os.path.lexists(folder / ".git") or (not self.patterns and os.path.lexists(files[0])):
            try:
                git = _git_folder(folder)
                config = _config(git)
                ignore_case = bool(config.get_boolean(b"core", b"ignorecase", ignore_case))
                excludes = folder / Path(default_user_ignore_filter_path(config)).expanduser()
            except (OSError, ValueError, RuntimeError) as error:
                cause = getattr(error, "strerror", "it is not valid")  # the parser's message would quote a line
                raise InputError(f"Cannot read git's configuration for {folder}: {cause}. {_FIX}") from None
            files = [excludes, git / "info" / "exclude", *files]
        added = ((folder, pattern) for file in files for pattern in _read_patterns(file, ignore_case))
        return IgnoreRules((*self.patterns, *added), ignore_case)

    def ignores(self, path: Path, *, is_folder: bool) -> bool:
        matching = (rule[1] for rule in reversed(self.patterns) if _matches(*rule, path, is_folder=is_folder))
        return next((pattern.is_exclude for pattern in matching), False)


def _matches(base: Path, pattern: Pattern, path: Path, *, is_folder: bool) -> bool:
    return pattern.matches(_encoded("/".join(path.parts[len(base.parts) :])), is_folder)


def _encoded(text: str) -> bytes:
    """macOS can give a name such as `データ` decomposed."""
    return unicodedata.normalize("NFC", text).encode("utf-8", "surrogateescape")


def _read_patterns(file: Path, ignore_case: bool) -> list[Pattern]:
    if not os.path.isfile(file):  # noqa: PTH113 (`Path.is_file` raises below a folder that may not be read)
        return []
    raw = read_bytes(str(file), str(file), _MAX_BYTES, folder_fix=_FIX)
    text = decode(raw, source=str(file), fix=_FIX) if raw else ""
    return IgnoreFilter(read_ignore_patterns(BytesIO(_encoded("\n".join(text.splitlines())))), ignore_case).patterns


def _git_folder(root: Path) -> Path:
    """In a submodule or a linked working tree, `.git` is a file that names the folder."""
    git = root / ".git"
    if git.is_file():
        git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    if (git / "commondir").is_file():
        git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git.resolve()


def _config(git: Path) -> StackedConfig:
    def is_here(pattern: str) -> bool:
        where = Path(pattern).expanduser().as_posix()
        return fnmatch(f"{git.as_posix()}/", f"*{where}/*")

    # dulwich reads the user's files without their `includeIf` sections.
    paths = [git / "config", *(Path(os.fsdecode(each.path)) for each in StackedConfig.default_backends() if each.path)]
    conditions = {"gitdir:": is_here, "gitdir/i:": is_here}
    return StackedConfig(
        [ConfigFile.from_path(each, condition_matchers=conditions) for each in paths if each.is_file()]
    )
