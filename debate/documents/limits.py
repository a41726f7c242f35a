"""The size limits of a document, whose whole text is stored with the debate and indexed for every run."""

from debate.errors import InputError

MAX_UNPACKED_MEGABYTES = 30
MAX_PAGES = 1_000
MAX_CHARACTERS = 2_000_000
MAX_HTML_CHARACTERS = 5_000_000


def too_large(name: str, limit: str) -> InputError:
    return InputError(
        f"{name} is too large: the limit is {limit}. Save the part that matters as a file of its own.",
        code="document-size",
    )


def check_length(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise too_large(name, f"{MAX_CHARACTERS:,} characters of text")
