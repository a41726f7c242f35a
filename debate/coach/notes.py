"""The three notes on a conversation: the user's edits, and rewrites that keep what the user wrote."""

from collections.abc import Mapping, Sequence

from debate.coach.prompts import MAX_NOTE_CHARACTERS
from debate.core.conversations import Conversation, Notes
from debate.engine.memory.recall import joined
from debate.errors import InputError
from debate.text import language, sentences
from debate.text.redaction import without_secrets
from debate.text.safe import one_line


def parse_notes(given: Sequence[str]) -> dict[str, str]:
    """Parse notes given as NAME=TEXT."""
    notes = {}
    for each in given:
        name, equals, text = each.partition("=")
        name, text = name.strip().casefold(), one_line(without_secrets(text))
        if not equals or name not in Notes.model_fields:
            raise InputError(f"`{each[:40]}` names no note. Write user=TEXT, partner=TEXT or summary=TEXT.")
        if len(text) > MAX_NOTE_CHARACTERS:
            message = f"The note `{name}` has {len(text):,} characters. Shorten it to {MAX_NOTE_CHARACTERS}."
            raise InputError(message, code="text-length", most=MAX_NOTE_CHARACTERS)
        notes[name] = text
    return notes


def edited(edits: Mapping[str, str], old: Conversation) -> dict[str, object]:
    """The fields that change with the user's edits. Sentences that they left as the coach wrote them stay its own."""
    written = dict(old.written)
    for name, text in edits.items():
        by_coach = set(_sentences(getattr(old.notes, name))) - set(written.get(name, ()))
        written[name] = tuple(sentence for sentence in _sentences(text) if sentence not in by_coach)
    return {"notes": old.notes.model_copy(update=edits), "written": written}


def rewritten(new: Notes, before: Notes, now: Conversation) -> Notes:
    """`new` with the user's sentences. A note that has been edited since `before` is left as it is."""

    def merge(name: str, text: str) -> str:
        if getattr(now.notes, name) != getattr(before, name):
            return str(getattr(now.notes, name))
        if all(sentence in text for sentence in now.written.get(name, ())):
            return text
        merged = ""
        for sentence in dict.fromkeys((*now.written[name], *_sentences(text))):
            if len(longer := joined(merged, sentence)) > MAX_NOTE_CHARACTERS and sentence not in now.written[name]:
                break
            merged = longer
        return merged

    return Notes(**{name: merge(name, text) for name, text in new})


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in sentences.split(text, language.detect(text))] if text else []
