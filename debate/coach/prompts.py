"""The coach's prompt texts, and the part of a conversation that goes into a prompt."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from debate.core.catalog import fill
from debate.core.conversations import Notes
from debate.core.files import ConfigModel, merge, parse, read_yaml
from debate.engine.context import RunContext
from debate.engine.prompts import quoted
from debate.engine.recall import Line, render_memory
from debate.errors import InputError
from debate.inputs.passages import clip
from debate.text import language as languages
from debate.text.sentences import estimate_tokens

# The coach's prompts and speaker labels, from `stances/coach/LANGUAGE.yaml`.


class Labels(ConfigModel):
    """What marks the parts of a pasted conversation. Case is ignored."""

    user: tuple[str, ...] = ()
    partner: tuple[str, ...] = ()
    request: tuple[str, ...] = ()
    not_names: tuple[str, ...] = ()
    request_cues: tuple[str, ...] = ()


class CoachCriterion(ConfigModel):
    question: str
    fails: float
    passes: float
    strength: str
    improvement: str

    def mark(self, odds_of_yes: float) -> float:
        """From 0 to 1."""
        return min(1.0, max(0.0, (odds_of_yes - self.fails) / ((self.passes - self.fails) or 1e-9)))


class ReplyApproach(ConfigModel):
    approach: str
    reasoning: str
    task: str
    start: str


class _File(ConfigModel):
    labels: Labels = Labels()
    prompts: dict[str, str]
    checks: tuple[CoachCriterion, ...]
    moves: tuple[ReplyApproach, ...]
    debate_moves: tuple[ReplyApproach, ...]


@dataclass(frozen=True)
class CoachPrompts:
    language: str
    prompts: dict[str, str]
    checks: tuple[CoachCriterion, ...]
    moves: tuple[ReplyApproach, ...]
    debate_moves: tuple[ReplyApproach, ...]

    def __call__(self, key: str, /, **values: object) -> str:
        return fill(self.prompts[key], language=languages.name(self.language), **values).strip()


def load_coach_prompts(language: str, folders: Sequence[Path]) -> CoachPrompts:
    file = _load(language, folders)
    return CoachPrompts(language, file.prompts, file.checks, file.moves, file.debate_moves)


def load_labels(folders: Sequence[Path]) -> Labels:
    """Those of every language, since the language is known only once the text is read."""
    codes = sorted({path.stem for folder in folders for path in folder.glob("coach/*.yaml")})
    every = [_load(code, folders).labels.model_dump() for code in codes]
    return Labels(
        **{
            part: tuple(dict.fromkeys(normalise_name(word) for each in every for word in each[part]))
            for part in every[0]
        }
    )


def normalise_name(name: str) -> str:
    """One spelling for all the ways to write a name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _load(language: str, folders: Sequence[Path]) -> _File:
    """English, with whatever the files for `language` change."""
    english = folders[0] / "coach" / "en.yaml"
    data: dict[str, Any] = read_yaml(english)
    file = parse(_File, data, english)
    known = set(file.prompts)
    for path in (folder / "coach" / f"{language}.yaml" for folder in folders):
        if path.is_file():
            data = merge(data, read_yaml(path))
            file = parse(_File, data, path)
            if unknown := sorted(file.prompts.keys() - known):
                raise InputError(f"{path}: unknown key `prompts.{unknown[0]}`. Use the keys of the shipped file.")
    return file


# What the coach is shown: the latest lines, and a memory of the rest. Its size does not grow with the conversation.

WINDOW = 40  # messages


@dataclass(frozen=True, kw_only=True)
class CoachContext:
    lines: Sequence[Line]
    """The user's have the speaker that the wording calls `me`."""
    notes: Notes = Notes()  # noqa: RUF009 (it is frozen)
    setting: str = ""
    position: str = ""
    """With `setting`, for a debate."""
    request: str = ""
    suggested: str = ""
    """The replies of the last advice, for a request that is about them."""


def latest(lines: Sequence[Line], budget: int) -> list[Line]:
    """The last lines that fit. A long one loses its middle, so that it cannot push out the one that it answers."""
    kept: list[Line] = []
    room = budget
    for line in reversed(lines[-WINDOW:]):
        line = replace(line, text=shortened(line.text, budget * 2 // 5))
        room -= estimate_tokens(_entry(line))
        if room < 0 and kept:
            break
        kept.append(line)
    return kept[::-1]


def shortened(text: str, budget: int) -> str:
    text = " ".join(text.split())
    if estimate_tokens(text) <= budget:
        return text
    end = text[-2 * budget :]
    while estimate_tokens(end) > budget // 2:
        end = end[len(end) // 8 + 1 :]
    return f"{clip(text[: 2 * budget + 1], budget // 2).strip()} […] {end.split(' ', 1)[-1]}"


async def recalled(
    scene: CoachContext, shown: Sequence[Line], ctx: RunContext, wording: CoachPrompts
) -> tuple[str, list[Line]]:
    """The memory of what came before `shown`, and the lines just before it that fit the room which that leaves."""
    older, room = scene.lines[: len(scene.lines) - len(shown)], ctx.settings.memory.tokens
    if not older or not room:
        return "", []
    query = [text for text in (*(line.text for line in shown[-2:]), scene.request) if text]
    memory = render_memory(
        await ctx.memory.recall(older, query, budget_tokens=room, speaker=wording("me")), ctx.phrases
    )
    room -= estimate_tokens(memory)
    more: list[Line] = []
    for line in reversed(older):
        if (room := room - estimate_tokens(_entry(line)) - 1) < 0:
            break
        more.append(line)
    return memory, more[::-1]


def notes_block(notes: Notes, wording: CoachPrompts) -> str:
    text = "\n".join(wording(f"note-{name}", note=note) for name, note in notes if note)
    return f"{wording('notes')}\n{quoted('memory', text)}" if text else ""


def lines_block(lines: Sequence[Line], wording: CoachPrompts) -> str:
    return "\n".join((wording("conversation"), quoted("speech", "\n".join(map(_entry, lines)))))


def _entry(line: Line) -> str:
    """On one line, so that no text can pose as the other speaker's."""
    return " ".join(f"{line.speaker}: {line.text}".split())
