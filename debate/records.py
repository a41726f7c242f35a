"""Immutable records shared by all layers. They are stored in the history, so fields are only ever added."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Side = Literal["for", "against"]
Position = Literal["for", "against", "neutral", "unknown"]
CANCELLED = "cancelled"
"""The error of a call that was no longer wanted."""


class Record(BaseModel):
    """An immutable value."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Usage(Record):
    """What one request consumed. Input counts include the cached part, output counts include thinking."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cost_usd: float | None = 0.0
    """None where the price is unknown."""
    searches: int = Field(default=0, exclude_if=lambda value: not value)
    """Web searches that the service billed. Their fees are in `cost_usd`."""


class Call(Record):
    """One request to a model, or one answer from the response cache (which consumes nothing)."""

    model: str
    usage: Usage = Usage()
    cached: bool = False
    error: str | None = None
    served: str | None = None
    """The name under which the service answered, which often has a date; or the file of the embedded model."""

    @property
    def failed(self) -> bool:
        return self.error not in (None, CANCELLED)


class Judgment(Record):
    """The position that a judge found in a text, without being told the speaker's stance."""

    position: Position
    confidence: float | None = None
    quote: str | None = None
    """Words of the text that show the position, verified to be in it."""
    concrete: bool | None = None
    """Whether the text names anything specific; None where the judge cannot tell."""
    note: str | None = None
    """Why the position is unknown."""
    failed: bool = False
    """The judge's model did not answer, so asking again may help."""


class Table(Record):
    """A grid of cells as the document shows them. Every row has every column, and an empty cell is an empty string."""

    title: str = ""
    """The name of its sheet, and the lines above it, which often hold the unit."""
    header: tuple[str, ...] = ()
    """Empty for a list of labelled values."""
    rows: tuple[tuple[str, ...], ...]
    places: tuple[str, ...]
    """The location of each row."""
    exact: tuple[tuple[int, int, float], ...] = ()
    """The row, column and value of each number that its cell shows rounded, in the unit that the cell shows."""


class Passage(Record):
    place: str
    """Its location in the document, such as `p. 3` or `line 12`."""
    text: str
    gap: str = "\n\n"
    """The white space between the previous passage and this one."""
    table: Table | None = None
    """In place of `text`. Before format 3, each row was a passage of text."""


class Scan(Record):
    """What a model has yet to transcribe."""

    label: str
    raw: bytes = Field(repr=False)
    pages: tuple[int, ...]
    """Of a PDF that has `total` pages. A picture is page 0 of 0."""
    total: int = 0


class Source(Record):
    """One of the user's documents."""

    name: str
    passages: tuple[Passage, ...]
    screened: bool = False
    """Whether secrets have been removed. They were not before format 3."""
    transcriber: str | None = Field(None, exclude_if=lambda value: not value)
    """The model that read its pictures or scanned pages."""
    digest: str | None = Field(None, exclude_if=lambda value: not value)
    """Of a transcribed file, so that it is known if it is given again."""
    scan: Scan | None = Field(None, exclude=True)
