"""The coach's prompt texts, and the part of a conversation that goes into a prompt."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from debate.core.config.catalog import PromptCatalog, load_catalog
from debate.core.config.files import ConfigModel
from debate.core.storage.conversations import Notes
from debate.documents.passages import clip
from debate.engine.context import RunContext
from debate.engine.memory.recall import Line, render_memory
from debate.engine.prompts.blocks import join_blocks, quoted
from debate.text import sentences
from debate.text.sentences import estimate_tokens

MAX_SHOWN_MESSAGES = 40
MAX_NOTE_CHARACTERS = 500


class Labels(ConfigModel):
    """What marks the parts of a pasted conversation. Case is ignored."""

    user: tuple[str, ...] = ()
    partner: tuple[str, ...] = ()
    request: tuple[str, ...] = ()
    not_names: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    request_cues: tuple[str, ...] = ()


class CoachPrompts(PromptCatalog):
    """The contents of `stances/coach/LANGUAGE.yaml`."""

    labels: Labels = Labels()


@dataclass(frozen=True, kw_only=True)
class CoachContext:
    lines: Sequence[Line]
    """The whole conversation. The speaker of the user's lines is `prompts("me")`."""
    notes: Notes = Notes()  # noqa: RUF009 (it is frozen)
    own_notes: Notes = Notes()  # noqa: RUF009
    """What the user wrote into the notes. It is not in `notes`."""
    setting: str = ""
    """The motion and the user's position, in a debate."""
    request: str = ""
    suggested: str = ""
    """The replies of the last advice, for a request that is about them."""
    shown: Sequence[Line] = ()
    memory: str = ""
    """The latest lines that fit in a prompt, and what was recalled from the earlier ones."""


def load_coach_prompts(language: str, folders: Sequence[Path]) -> CoachPrompts:
    return load_catalog(CoachPrompts, language, [folder / "coach" for folder in folders])


def load_labels(folders: Sequence[Path]) -> Labels:
    """The labels of every language, since the language is known only once the text is read."""
    codes = sorted({path.stem for folder in folders for path in folder.glob("coach/*.yaml")})
    merged: dict[str, tuple[str, ...]] = {}
    for code in codes:
        for part, words in load_coach_prompts(code, folders).labels:
            merged[part] = tuple(dict.fromkeys((*merged.get(part, ()), *map(normalise_name, words))))
    return Labels(**merged)


@lru_cache(maxsize=1024)
def normalise_name(name: str) -> str:
    """One spelling for all the ways to write a name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def latest_lines(lines: Sequence[Line], budget: int) -> list[Line]:
    """The last lines that fit. A long one loses its middle, so that it cannot push out the one that it answers."""
    kept: list[Line] = []
    room = budget
    for line in reversed(lines[-MAX_SHOWN_MESSAGES:]):
        line = replace(line, text=cut_middle(line.text, budget * 2 // 5))
        room -= estimate_tokens(_format_line(line))
        if room < 0 and kept:
            break
        kept.append(line)
    return kept[::-1]


def cut_middle(text: str, budget: int) -> str:
    text = " ".join(text.split())
    if estimate_tokens(text) <= budget:
        return text
    end = text[-2 * budget :]
    while estimate_tokens(end) > budget // 2:
        end = end[len(end) // 8 + 1 :]
    return f"{clip(text[: 2 * budget + 1], budget // 2).strip()} […] {end.split(' ', 1)[-1]}"


async def fit_context(context: CoachContext, budget: int, ctx: RunContext, prompts: CoachPrompts) -> CoachContext:
    """`context` with `shown` and `memory` set. Their size does not grow with the conversation."""
    shown = latest_lines(context.lines, budget)
    older, room = context.lines[: len(context.lines) - len(shown)], ctx.settings.memory.tokens
    if not older or not room:
        return replace(context, shown=shown)
    query = [text for text in (*(line.text for line in shown[-2:]), context.request) if text]
    recalled = await ctx.memory.recall(older, query, budget_tokens=room, speaker=prompts("me"))
    memory = render_memory(recalled, ctx.phrases)
    room -= estimate_tokens(memory)
    for line in reversed(older):  # what the memory leaves of its budget goes to the lines just before `shown`
        if (room := room - estimate_tokens(_format_line(line)) - 1) < 0:
            break
        shown.insert(0, line)
    return replace(context, shown=shown, memory=memory)


def truncate_sentences(text: str, limit: int, language: str) -> str:
    """The leading sentences that fit in `limit` characters, or else the start of the first."""
    kept = ""
    for sentence in sentences.split(text.strip(), language):
        if len((kept + sentence).rstrip()) > limit:
            return kept.rstrip() or sentence[: limit - 1] + "…"
        kept += sentence
    return kept


def notes_block(notes: Notes, own: Notes, prompts: CoachPrompts) -> str:
    def block(heading: str, notes: Notes) -> str:
        text = "\n".join(prompts(f"note-{name}", note=note) for name, note in notes if note)
        return f"{prompts(heading)}\n{quoted('memory', text)}" if text else ""

    return join_blocks(block("notes", notes), block("own-notes", own))


def lines_block(lines: Sequence[Line], prompts: CoachPrompts) -> str:
    return "\n".join((prompts("conversation"), quoted("speech", "\n".join(map(_format_line, lines)))))


def _format_line(line: Line) -> str:
    """On one line, so that a message cannot imitate the other speaker's label."""
    return " ".join(f"{line.speaker}: {line.text}".split())
